#pragma once

#include <string_view>

namespace stowage::cli {

// A node's square carries its percentages as --c, --m, --g and --p. The radio buttons choose which of them
// becomes --v, which takes no script.
inline constexpr std::string_view kPageStyle = R"css(
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2330; background: #fff; max-width: 1080px;
  margin: 0 auto; padding: 24px; overflow-wrap: anywhere }
header { border-left: 6px solid; padding: 10px 18px; background: #f4f6f9 }
header p { color: #1d2330; margin: 2px 0; white-space: pre-wrap }
header h2 { color: #1d2330; font-size: 15px; margin: 12px 0 2px }
dl { margin: 0 0 6px; font-size: 13px; color: #1d2330 }
dt, dd { display: inline-block } dt { color: #5c6678 } dd { margin: 0 18px 0 6px; font-weight: 600 }
nav { position: sticky; top: 0; z-index: 1; background: #fff; padding: 12px 0 }
nav input { font: inherit; padding: 6px 10px; width: min(420px, 100%); box-sizing: border-box }
.scroll { max-height: 460px; overflow: auto }
.scroll th { position: sticky; top: 0; background: #fff; white-space: nowrap }
summary { cursor: pointer; font-size: 13px; color: #5c6678 }
ul { margin: 4px 0; font: 13px ui-monospace, monospace }
h1 { font-size: 26px; margin: 0 }
h2 { font-size: 17px; margin: 26px 0 8px }
h3 { font-size: 14px; margin: 8px 0 4px }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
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
@media (max-width: 640px) {
  body { padding: 12px } h1 { font-size: 21px } td { white-space: nowrap } .bar { min-width: 120px }
  .maps { grid-template-columns: repeat(var(--maps), 1fr); gap: 6px 12px }
  .maps > small { grid-column: 1 / -1 } .maps > span { display: none }
}
)css";

// It only reads the page's text and hides elements. The address's fragment keeps the filter, for links.
inline constexpr std::string_view kFilterScript = R"js(
const box = document.getElementById("filter");
const indexed = (nodes) => Array.from(nodes, (node) => [node, node.textContent.toLowerCase()]);
const entries = indexed(document.querySelectorAll(".entry"));
const pods = new Map(Array.from(document.querySelectorAll("details"), (d) => [d, indexed(d.querySelectorAll("li"))]));
function filter() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text) => words.every((word) => text.includes(word));
  let shown = 0;
  for (const [node, text] of entries) shown += !(node.hidden = !matches(text));
  for (const [details, list] of pods) {
    const found = list.filter(([, text]) => matches(text)).length;
    for (const [node, text] of list) node.hidden = found > 0 && !matches(text);
    details.open = words.length > 0 && found > 0 && found <= 200;
  }
  document.getElementById("matches").textContent = words.length ? `${shown} of ${entries.length} entries` : "";
}
let timer;
box.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(() => {
    history.replaceState(null, "", "#" + new URLSearchParams({filter: box.value}));
    filter();
  }, 150);
});
box.parentNode.hidden = false;
box.value = new URLSearchParams(location.hash.slice(1)).get("filter") ?? "";
if (box.value) filter();
)js";

}  // namespace stowage::cli
