// SPDX-License-Identifier: BSD-3-Clause
import "./frame/tokens.css";
import "./frame/parts.css";
import { render } from "preact";
import { App } from "./frame/app";
import { views } from "./views";

render(<App views={views} />, document.body);
