/* How every report begins, which tells one from a file that ktoll must not overwrite. */
#ifndef HARNESS_REPORT_HTML_DOCUMENT_H
#define HARNESS_REPORT_HTML_DOCUMENT_H

#include <stdio.h>

#define HTML_PAGE_START                                                                            \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"                      \
    "<meta name=\"generator\" content=\"ktoll\">\n"

/* All of a page up to its body, with the style sheet. */
void html_head(FILE *page, const char *title);

#endif
