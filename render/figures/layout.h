/* From a report or a comparison to the scene of the chart that the options ask for. */
#pragma once

#include "render/figures/scene/scene.h"

TdScene *td_lay_out_report(const TdReport *report, const TdRenderOptions *options, GError **error);
TdScene *td_lay_out_comparison(const TdComparison *comparison, const TdRenderOptions *options,
                               GError **error);
