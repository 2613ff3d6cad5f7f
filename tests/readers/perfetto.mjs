// SPDX-License-Identifier: BSD-3-Clause
// Usage: node perfetto.mjs READERS TRACE SQL...
// Loads a trace into Perfetto's trace processor, and prints each query's rows with tabs between the
// cells. The processor is the WebAssembly build of Perfetto's page, which expects to be a web worker.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { argv } from "node:process";
import { setImmediate } from "node:timers/promises";
import { runInThisContext } from "node:vm";

const [readers, trace, ...queries] = argv.slice(2);
const protobuf = createRequire(`${readers}/npm/`)("protobufjs");
const Stream = protobuf
  .parse(
    `syntax = "proto2";
    message Stream { repeated Rpc rpc = 1; }
    message Rpc {
      optional int64 seq = 1; optional uint32 request = 2; optional string fatal = 5;
      optional bytes data = 101; optional Query query = 103;
      optional Status appended = 201; optional Result result = 203;
    }
    message Query { optional string sql = 1; }
    message Status { optional string error = 2; }
    message Result { repeated string columns = 1; optional string error = 2; repeated Batch batches = 3; }
    message Batch {
      repeated uint32 types = 1 [packed = true]; repeated int64 integers = 2 [packed = true];
      repeated double reals = 3 [packed = true]; optional string texts = 5;
    }`,
  )
  .root.lookupType("Stream");
const [APPEND, FINALIZE, QUERY] = [1, 2, 3];

const folder = `${readers}/perfetto/engine`;
Object.assign(globalThis, {
  self: { location: { href: "" } },
  importScripts() {},
  XMLHttpRequest: class {
    open(_, name) {
      this.response = readFileSync(`${folder}/${name}`);
    }
    send() {}
  },
});
runInThisContext(readFileSync(`${folder}/engine_bundle.js`, "utf8"));
await setImmediate(); // it starts in a promise's callback

let replies = [];
const port = { postMessage: (bytes) => replies.push(bytes) };
globalThis.self.onmessage({ data: port });

let seq = 0;
function call(rpc) {
  replies = [];
  port.onmessage({ data: Stream.encode({ rpc: [{ seq: seq++, ...rpc }] }).finish() });
  const answers = Stream.decode(Buffer.concat(replies)).rpc;
  for (const answer of answers) {
    const error = answer.fatal || answer.appended?.error || answer.result?.error;
    if (error) throw new Error(error);
  }
  return answers;
}

function cellsOf({ types, integers, reals, texts }) {
  const byType = { 2: integers, 3: reals, 4: texts.split("\0") };
  return types.map((type) => String(byType[type]?.shift() ?? "null"));
}

call({ request: APPEND, data: readFileSync(trace) });
call({ request: FINALIZE });
for (const sql of queries) {
  const results = call({ request: QUERY, query: { sql } }).map((answer) => answer.result);
  const cells = results.flatMap((result) => result.batches.flatMap(cellsOf));
  const width = results[0].columns.length;
  for (let at = 0; at < cells.length; at += width) {
    console.log(cells.slice(at, at + width).join("\t"));
  }
}
