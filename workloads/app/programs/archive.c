/* The archive step of app.build. */
#include "../project/formats.h"

int main(int argc, char **argv)
{
    return project_step_main(argc, argv, project_archive);
}
