// SPDX-License-Identifier: BSD-3-Clause
// Ranks and threads: how cost is shared among them, who talks to whom, and where they ran.
import { go, useAddress } from "../../frame/address";
import type { KeyList } from "../../frame/help";
import { useKeys } from "../../frame/keys";
import { Choice, chosen } from "../../frame/parts";
import { Balance, BalanceTools } from "./balance";
import { Messages } from "./messages";
import { Placement } from "./placement";

const PANELS = { balance: "Balance", messages: "Messages", placement: "Placement" };

export const ranksKeys: KeyList = [
  ["b c p", "Balance, messages, placement"],
  ["↑ ↓", "Choose the code, or the host"],
  ["← →", "Step through the ranks or threads"],
  ["Enter", "Show that one's tree"],
  ["s", "Sort by cost"],
  ["+ - 0", "Zoom in, out, and to all"],
];

export function Ranks() {
  const panel = chosen(PANELS, useAddress().panel);
  const show = (name: keyof typeof PANELS) => go({ panel: name });
  useKeys({ b: () => show("balance"), c: () => show("messages"), p: () => show("placement") });
  return (
    <>
      <div class="toolbar">
        <Choice label="Panel" options={PANELS} value={panel} onChange={show} />
        <span class="spacer" />
        {panel === "balance" && <BalanceTools />}
      </div>
      {panel === "balance" && <Balance />}
      {panel === "messages" && <Messages />}
      {panel === "placement" && <Placement />}
    </>
  );
}
