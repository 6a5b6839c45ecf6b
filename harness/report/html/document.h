/* The page and its charts. How each file begins tells it from a file that ktoll must not overwrite.
 */
#ifndef HARNESS_REPORT_HTML_DOCUMENT_H
#define HARNESS_REPORT_HTML_DOCUMENT_H

#include "harness/compare/comparison.h"

#define HTML_PAGE_START                                                                            \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"                      \
    "<meta name=\"generator\" content=\"ktoll\">\n"

#define SVG_FILE_START "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"ktoll\""

/* The page's charts as SVG files. Start from {0}. */
struct html_files {
    struct kt_strings names, contents;
    struct name_index index;
};

/* The page that report_html prints. `files` may be NULL. */
KT_ALLOCATES char *html_report(const struct comparison *comparison, struct html_files *files);
void html_files_free(struct html_files *files);

/* All of a page up to its body, with the style sheet. */
void html_head(struct kt_text *html, const char *title);

#endif
