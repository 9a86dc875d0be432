// The texts here are format 1 as it is stored. They must open in every later version.
import { expect, test } from "vitest";
import { Comparison, OPENING } from "./compare/comparison";
import { Profiles } from "./hardware/profiles";
import { Bench } from "./model/bench";

function shelfWith(key, text) {
  const items = new Map([[`handshake-lab.${key}`, text]]);
  return () => ({ getItem: (name) => items.get(name) ?? null, setItem: (name, value) => items.set(name, value) });
}

const PROFILE = `{"format":1,"name":"Mine","description":"","rates":[{"function":"sign","algorithm":"P-256","ms_per_call":1,"ms_per_byte":0,"spread":null}]}`;
const OPENING_FILE = { name: "a.qopml", text: "" };

test("stored profiles open, and two tabs keep each other's", () => {
  const shelf = shelfWith("profiles", `{"format":1,"chosen":"Mine","profiles":[${PROFILE},7,{"name":1}]}`);
  const [one, other] = [new Profiles(shelf), new Profiles(shelf)];
  expect(one.getState()).toEqual({ chosen: "Mine", own: [JSON.parse(PROFILE)], isUnsaved: false });
  one.add(JSON.parse(PROFILE), []);
  other.add(JSON.parse(PROFILE), []);
  expect(new Profiles(shelf).getState().own.map(({ name }) => name)).toEqual(["Mine", "Mine 2", "Mine 3"]);
});

test("a stored comparison opens", () => {
  const configuration = `{"protocol":"TLS 1.2","key_exchange":"RSA","certificate":"RSA 4096","cipher":"AES-256-CBC","resumption":"Resumed","client_certificate":"Required","compression":"DEFLATE"}`;
  const workload = `{"payload":"1.14 GB","requests":"2","round_trip_ms":"3","megabits":"4","compressed_percent":"90"}`;
  const text = `{"format":1,"configurations":[${configuration}],"workload":${workload}}`;
  expect({ format: 1, ...new Comparison(shelfWith("comparison", text)).getState() }).toEqual(JSON.parse(text));
  expect(new Comparison(shelfWith("comparison", '{"format":1,"workload":null')).getState()).toEqual(OPENING);
});

test("a stored draft opens, and one of a later format is left alone", () => {
  const kept = shelfWith("model", '{"format":1,"files":[{"name":"m.qopml","text":"% mine"}]}');
  expect(new Bench(null, OPENING_FILE, kept).getState().files).toEqual([{ name: "m.qopml", text: "% mine" }]);
  const later = shelfWith("model", '{"format":2}');
  const bench = new Bench(null, OPENING_FILE, later);
  bench.edit(0, "new");
  expect([bench.getState().isUnsaved, later().getItem("handshake-lab.model")]).toEqual([true, '{"format":2}']);
});
