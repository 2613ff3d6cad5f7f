// SPDX-License-Identifier: BSD-3-Clause
// The views, in the order of their tabs.
import type { View } from "./frame/app";
import { Compare, compareKeys } from "./views/compare/compare";
import { Data, dataKeys } from "./views/data/data";
import { Flame, flameKeys } from "./views/flame/flame";
import { Overview } from "./views/overview/overview";
import { Ranks, ranksKeys } from "./views/ranks/ranks";
import { HotSource } from "./views/source/hot";
import { Sql, sqlKeys } from "./views/sql/sql";
import { timelineKeys } from "./views/timeline/keys";
import { Timeline } from "./views/timeline/timeline";
import { Trees, treeKeys } from "./views/trees/trees";

export const views: View[] = [
  { id: "overview", title: "Overview", component: Overview, appears: "always" },
  { id: "trees", title: "Trees", component: Trees, keys: treeKeys },
  { id: "flame", title: "Flame graph", component: Flame, keys: flameKeys, appears: "always" },
  { id: "source", title: "Hot source", component: HotSource, appears: "exported" },
  { id: "ranks", title: "Ranks and threads", component: Ranks, keys: ranksKeys },
  { id: "timeline", title: "Timeline", component: Timeline, keys: timelineKeys },
  { id: "data", title: "Data", component: Data, keys: dataKeys },
  { id: "compare", title: "Compare", component: Compare, keys: compareKeys },
  { id: "sql", title: "SQL", component: Sql, keys: sqlKeys },
];
