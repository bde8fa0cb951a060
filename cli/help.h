/* The text of --help. data/tdreport.1 has every option in full. */
#pragma once

extern const char td_report_help[];
extern const char td_compare_help[];
extern const char td_annotate_help[];
