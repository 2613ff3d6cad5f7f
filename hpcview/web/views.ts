// SPDX-License-Identifier: BSD-3-Clause
// The views, in the order of their tabs.
import type { View } from "./frame/app";
import { Compare, compareKeys } from "./views/compare/compare";
import { Data, dataKeys } from "./views/data/data";
import { Overview } from "./views/overview";
import { Ranks, ranksKeys } from "./views/ranks/ranks";
import { timelineKeys } from "./views/timeline/keys";
import { Timeline } from "./views/timeline/timeline";

export const views: View[] = [
  { id: "overview", title: "Overview", component: Overview, isExported: true },
  { id: "ranks", title: "Ranks and threads", component: Ranks, keys: ranksKeys },
  { id: "timeline", title: "Timeline", component: Timeline, keys: timelineKeys },
  { id: "data", title: "Data", component: Data, keys: dataKeys },
  { id: "compare", title: "Compare", component: Compare, keys: compareKeys },
];
