/* The style sheet, in pieces that stay within the longest string that C promises. */
#include "sections.h"

/* Faster is blue and slower is orange, which colour-blind readers can tell apart. */
static const char colors[] =
    ":root{--paper:#fff;--ink:#1b2129;--soft:#59636f;--rule:#e2e6eb;--tint:#f4f6f8;\n"
    "--faster:#0b63c5;--slower:#c2450a;--equivalent:#17795c;--unknown:#6553b8;\n"
    "--warning:#8a5a00;--warning-tint:#fff7e2}\n"
    "@media screen and (prefers-color-scheme:dark){:root{--paper:#12161c;--ink:#e4e8ed;\n"
    "--soft:#9aa5b1;--rule:#2b323c;--tint:#1b212a;--faster:#64adff;--slower:#ff9457;\n"
    "--equivalent:#55c9a3;--unknown:#b1a3f5;--warning:#f0c05a;--warning-tint:#2a2413}}\n"
    ".faster{--mark:var(--faster)}.slower{--mark:var(--slower)}\n"
    ".equivalent{--mark:var(--equivalent)}.unknown{--mark:var(--unknown)}\n"
    ".inconclusive,.baseline{--mark:var(--soft)}\n"
    ".rest{--mark:#a6adb5}\n";

static const char *const palette[CHART_COLORS] = {"3b7dd8", "e8862d", "2fa37c", "c9508f",
                                                  "e3c33c", "8465cf", "62c3e6", "a8562e",
                                                  "9bc24d", "f2a0a8", "26697a", "d43d3d"};

static const char text[] =
    "*{box-sizing:border-box}\n"
    "body{max-width:70rem;margin:0 auto;padding:1.5rem 2rem 3rem;background:var(--paper);\n"
    "color:var(--ink);font:15px/1.45 system-ui,sans-serif;overflow-wrap:anywhere;\n"
    "-webkit-text-size-adjust:100%;-webkit-print-color-adjust:exact;print-color-adjust:exact}\n"
    "nav{display:flex;gap:1.2em;font-size:.9em;color:var(--soft)}nav b{margin-right:auto}\n"
    "h1{font-size:1.9em;line-height:1.2;margin:1.1em 0 .45em;letter-spacing:-.01em}\n"
    "h2{font-size:1.3em;margin:2em 0 .4em}h3{font-size:1em;margin:1.7em 0 .4em}\n"
    "h2,h3,summary,caption,h2+p{break-after:avoid}\n"
    "p{margin:.4em 0}a{color:inherit;text-decoration:none}a:hover{text-decoration:underline}\n"
    "code{font-size:.95em}small{font-size:.82em;font-weight:400;color:var(--soft)}\n"
    ".lead{font-size:1.25em;line-height:1.4;max-width:50rem}\n"
    ".key,footer{font-size:.88em;color:var(--soft)}.warning{color:var(--warning)}\n"
    "footer{margin-top:3em;padding-top:.6em;border-top:1px solid var(--rule)}\n"
    "ul{margin:.5em 0;padding-left:1.2em}.plain{font-size:.93em}\n"
    ".tally,.legend{display:flex;flex-wrap:wrap;gap:.35em .5em;margin:.9em 0;padding:0;\n"
    "list-style:none;font-size:.9em}.legend{column-gap:1.2em}\n"
    ".tally li{padding:.1em .75em;border:1px solid;border-radius:1em;color:var(--mark)}\n"
    "i{display:inline-block;width:.8em;height:.8em;margin-right:.4em;border-radius:2px;\n"
    "background:var(--mark)}\n"
    ".warnings{margin:1.2em 0;padding:.5em 1em;border-left:3px solid var(--warning);\n"
    "background:var(--warning-tint);list-style:none;font-size:.93em}.warnings li{margin:.3em 0}\n"
    "summary{cursor:pointer}.fold{border-top:1px solid var(--rule)}\n"
    ".fold>summary{padding:.55em 0}.fold[open]>summary{font-weight:600}\n"
    ".fold[open]{padding-bottom:1.4em}\n"
    ".fold>div{scroll-margin-top:5em}\n"
    ".more table{width:auto}.more tr>:not(:first-child){padding-left:2em}\n"
    ".more{margin-top:.3em}.more>summary{font-size:.85em;color:var(--soft)}\n"
    "article{margin-top:1em;padding:.9em 0 0;border-top:1px solid var(--rule);break-inside:avoid}\n"
    "article h3{margin:0}article:target h3{color:var(--faster)}\n"
    "article>p{margin:.15em 0;font-size:.88em;color:var(--soft)}article b{font-weight:600}\n"
    "article>.summary{font-size:.95em;color:inherit}\n"
    ".summary::first-letter{text-transform:uppercase}\n";

static const char tables[] =
    "table{width:100%;margin:.8em 0;border-collapse:collapse;font-size:.92em;\n"
    "font-variant-numeric:tabular-nums}tr{break-inside:avoid}\n"
    "th,td{padding:.22em .5em;font-weight:400;text-align:left}\n"
    "tr>:first-child{padding-left:0}tr>:last-child{padding-right:0}\n"
    "thead th{color:var(--soft);font-size:.92em;vertical-align:bottom}\n"
    "thead tr,.data tr{border-bottom:1px solid var(--rule)}\n"
    ".data td,.data tbody th{vertical-align:top}.facts{table-layout:fixed}\n"
    ".facts tr>:first-child{width:33%}\n"
    ".wide{overflow-x:auto}.numbers{overflow-wrap:normal}.numbers small{display:block}\n"
    ".numbers tr>:not(:first-child){text-align:right}.numbers td{white-space:nowrap}\n"
    ".chart{table-layout:fixed}.chart tbody tr:hover{background:var(--tint)}\n"
    ".chart .name{width:25%}.figure,.range{white-space:nowrap}.figure{width:6.4em;\n"
    "text-align:right}\n"
    ".range{width:13em;text-align:right;color:var(--soft)}.unit{width:9em;color:var(--soft)}\n"
    ".chart.bare .name{width:42%}.scores .range{width:5em}.scores .figure{width:7em}\n"
    ".verdict{width:12.5em;padding-left:1.2em}td.verdict{color:var(--mark)}\n"
    ".gate{font-weight:600}.figure small,.verdict small{display:block;line-height:1.1}\n"
    ".mean{background:var(--tint)}.mean>.name,.mean>.figure,.mean>.verdict{font-weight:650}\n"
    ".absent,.aside{color:var(--soft)}.aside{font-size:.9em}\n"
    ".bars{margin:.5em 0 0}.bars .figure{width:7em}.bars .verdict{width:5em;padding:0;\n"
    "text-align:right}\n"
    ".group{padding-top:.7em;font-weight:600}.grid td.verdict{color:inherit}.grid:not(.bars) "
    ".name{width:32%}\n"
    ".name small{display:inline-block}\n"
    ".chart tr:has(.group):hover{background:none}\n"
    ".machines td,.machines thead th{min-width:12em;overflow-wrap:break-word}.machines p{margin:0 "
    "0 .2em}\n"
    ".machines tbody th{white-space:nowrap;color:var(--soft)}.machines thead "
    "th{color:inherit;font-weight:600}\n"
    "caption{text-align:left;font-size:.95em;color:var(--soft)}\n";

static const char plots[] =
    ".plot{position:relative;padding:0}\n"
    ".plot>svg{position:absolute;top:0;left:0;width:100%;height:100%}svg{overflow:visible}\n"
    "svg svg{overflow:visible}text{fill:var(--soft);font-size:11px;text-anchor:middle}\n"
    ".rule{fill:var(--rule)}.zero{fill:var(--soft)}.band{fill:var(--soft);opacity:.1}\n"
    ".interval,.stem{stroke:var(--mark);stroke-width:2}.stem{stroke-width:1;opacity:.45}\n"
    "path,.estimate,.bar,.share{fill:var(--mark)}.estimate{stroke:var(--mark);stroke-width:1.5}\n"
    ".inconclusive .estimate{fill:var(--paper)}\n"
    ".vague .share{opacity:.4}.bar{opacity:.38}.share{stroke:var(--paper);stroke-width:.5}\n"
    ".sample{fill:var(--ink);opacity:.7}.scores{--mark:var(--faster)}\n"
    ".grid .bar{opacity:.85}.whisker{stroke:var(--ink);stroke-width:1.5}.end{text-anchor:end}\n"
    ".spread{stroke:var(--mark);stroke-width:6;opacity:.3}\n"
    ".curve{max-width:44rem;padding:.5em 0 2.8em "
    "3.4em;break-inside:avoid}.curve>svg{display:block;width:100%;height:15em}\n"
    ".scores .sample{fill:var(--mark)}\n";

/* On a phone, a row's plot takes the whole width below its name and figures. */
static const char media[] =
    "@media screen and (max-width:44rem){body{padding:1rem 1rem 2rem}h1{font-size:1.45em}\n"
    ".lead{font-size:1.08em}\n"
    ".chart colgroup{display:none}.chart,.chart thead,.chart tbody,.chart caption{display:block}\n"
    ".chart tr{display:flex;flex-wrap:wrap;align-items:baseline;column-gap:.6em;padding-top:.3em}\n"
    ".chart:not(.bars):not(.grid) tbody tr{border-bottom:1px solid "
    "var(--rule);padding-bottom:.15em}\n"
    ".chart.chart.chart tr>*{width:auto;padding:0}\n"
    ".chart.chart .name{flex:1 1 40%}.chart.chart.chart .plot{order:1;width:100%;height:1.5em}\n"
    ".chart .absent{order:1;flex:1 0 100%}.chart td.range{font-size:.85em}\n"
    ".chart:not(.bars):not(.scores):not(.stacks) .range{order:2;margin-left:auto}\n"
    ".chart:not(.scores) thead .range{display:none}.verdict{text-align:right}\n"
    ".data{font-size:.82em}}\n"
    "@page{margin:14mm}\n"
    "@media print{body{max-width:none;padding:0;font-size:9.5pt}\n"
    "nav a,.more:not([open]){display:none}\n"
    ".chart{font-size:.85em}\n"
    ".fold::details-content{content-visibility:visible}summary{list-style:none}\n"
    ".fold>summary{font-weight:600}.wide{overflow:visible}.numbers td{white-space:normal}}\n";

/* Without variables, which few programs but browsers know. */
static const char standalone[] =
    "svg{font-family:system-ui,'Segoe UI',Helvetica,Arial,sans-serif}\n"
    ".ktoll,.faster{color:#0b63c5}.slower{color:#c2450a}.equivalent{color:#17795c}.unknown{color:#"
    "6553b8}\n"
    ".inconclusive,.baseline{color:#59636f}.rest{color:#a6adb5}\n"
    "text,.note{fill:#59636f;font-size:11px;text-anchor:middle}.start{text-anchor:start}.end,tspan."
    "note{text-anchor:end}\n"
    ".soft,.ink,.group{font-size:13px}.ink,.group,.title{fill:#1b2129}.title{font-size:17px}\n"
    ".group,.title,.mean .ink{font-weight:bold}\n"
    ".rule{fill:#e2e6eb}.zero{fill:#59636f}.band{fill:#59636f;opacity:.1}\n"
    ".interval,.stem,.spread,.estimate{stroke:currentColor;stroke-width:2}.stem{stroke-width:1;"
    "opacity:.45}\n"
    ".spread{stroke-width:6;opacity:.3}.whisker{stroke:#1b2129;stroke-width:1.5}\n"
    "path,.estimate,.bar,.share{fill:currentColor}.inconclusive .estimate{fill:#fff}\n"
    ".bar{opacity:.75}.vague .share{opacity:.4}.sample{fill:#1b2129;opacity:.7}\n";

static void write_palette(struct kt_text *html, const char *property)
{
    for (size_t i = 0; i < CHART_COLORS; i++)
        kt_text_printf(html, ".c%zu{%s:#%s}", i, property, palette[i]);
    kt_text_add(html, "\n</style>\n");
}

void html_style(struct kt_text *html)
{
    kt_text_printf(html, "<style>\n%s%s%s%s%s", colors, text, tables, plots, media);
    write_palette(html, "--mark");
}

void html_svg_style(struct kt_text *html)
{
    kt_text_printf(html, "<style>\n%s", standalone);
    write_palette(html, "color");
}
