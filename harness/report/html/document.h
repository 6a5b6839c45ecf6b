/* How every report begins, which tells one from a file that ktoll must not overwrite. */
#ifndef HARNESS_REPORT_HTML_DOCUMENT_H
#define HARNESS_REPORT_HTML_DOCUMENT_H

#define HTML_PAGE_START                                                                            \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"                      \
    "<meta name=\"generator\" content=\"ktoll\">\n"

#endif
