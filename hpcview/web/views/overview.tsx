// SPDX-License-Identifier: BSD-3-Clause
import { Card } from "../frame/parts";
import { useRun } from "../frame/run";

export function Overview() {
  const run = useRun();
  return (
    <div class="page">
      <Card title={run.title}>{run.metrics.map((metric) => metric.label).join(", ")}</Card>
    </div>
  );
}
