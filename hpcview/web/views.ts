// SPDX-License-Identifier: BSD-3-Clause
// The views, in the order of their tabs.
import type { View } from "./frame/app";
import { Overview } from "./views/overview";

export const views: View[] = [
  { id: "overview", title: "Overview", component: Overview, isExported: true },
];
