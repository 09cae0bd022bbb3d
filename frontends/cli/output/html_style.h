#pragma once

#include <string_view>

namespace stowage::cli {

// A node's square carries its percentages as --c, --m, --g and --p. The radio buttons choose which of them
// becomes --v, so the page needs no script.
inline constexpr std::string_view kPageStyle = R"css(
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2330; background: #fff; max-width: 1080px;
  margin: 0 auto; padding: 24px; overflow-wrap: anywhere }
header { border-left: 6px solid; padding: 10px 18px; background: #f4f6f9 }
header p { color: #1d2330; margin: 2px 0; white-space: pre-wrap }
h1 { font-size: 26px; margin: 0 }
h2 { font-size: 17px; margin: 26px 0 8px }
h3 { font-size: 14px; margin: 8px 0 4px }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; margin-top: 14px }
th { font-size: 12px; color: #5c6678; font-weight: 600 }
th, td { text-align: left; padding: 4px 18px 4px 0; border-bottom: 1px solid #e3e7ee; overflow-wrap: break-word }
pre { margin: 0 0 8px; font-size: 13px; white-space: pre-wrap }
footer { margin-top: 28px }
footer, small, .dim { color: #5c6678; font-size: 13px }
.n { text-align: right; white-space: nowrap }
.bold { font-weight: 600 } .red { color: #b3261e } .green { color: #17703b } .yellow { color: #8a5a00 }
label { margin: 0 14px 0 2px }
.maps { display: grid; grid-template-columns: 110px repeat(var(--maps), 1fr); gap: 6px 24px; margin: 8px 0 }
.maps div { display: flex; flex-wrap: wrap; align-content: flex-start; gap: var(--gap) }
.maps i { --v: var(--c); width: var(--side); height: var(--side); box-sizing: border-box;
  background: hsl(214 70% calc(94% - var(--v) * 0.68%)) }
#memory:checked ~ .maps i { --v: var(--m) } #gpus:checked ~ .maps i { --v: var(--g) }
#pods:checked ~ .maps i { --v: var(--p) }
.maps .cordoned { background: repeating-linear-gradient(45deg, #7a8394 0 2px, #fff 2px 4px) }
.maps .gone { background: #b3261e } .maps .absent { background: none }
.maps .new { border: 2px solid #1fa855 }
.scale { display: inline-block; width: 90px; height: 10px;
  background: linear-gradient(90deg, hsl(214 70% 94%), hsl(214 70% 26%)) }
.bar { display: flex; height: 12px; min-width: 220px; background: #f0a63c }
.bar b { background: hsl(214 70% 36%) } .bar u { background: #8fd3a6 }
)css";

}  // namespace stowage::cli
