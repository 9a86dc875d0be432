import { expect, test } from "vitest";
import { ancestors, deepestField, fieldAt, fieldOfByte, flatten, mirror } from "./fields";

const plain = (offset, length) => ({ buffer: "plaintext", offset, length });
const wire = (offset, length) => ({ buffer: "stream", offset, length });
const field = (name, span, children = []) => ({ name, span, children });

// A 30-byte message that crossed in two records, of 10 and 20 bytes, each with a 5-byte header and a 16-byte tag.
const links = [
  { plaintext: 0, stream: 5, length: 10 },
  { plaintext: 10, stream: 36, length: 20 },
];
const tree = [
  field("record", wire(0, 31), [field("header", wire(0, 5)), field("encrypted", wire(5, 26))]),
  field("message", plain(0, 30), [
    field("type", plain(0, 1)),
    field("empty", plain(1, 0)),
    field("body", plain(4, 26), [field("list", plain(4, 26), [field("item", plain(8, 4))])]),
  ]),
];
const nameAt = (path) => fieldAt(tree, path).name;

test("a span belongs to the deepest field that holds all of it", () => {
  expect(nameAt(deepestField(tree, plain(8, 4)))).toBe("item");
  expect(nameAt(deepestField(tree, plain(8, 5)))).toBe("list");
  expect(nameAt(deepestField(tree, plain(1, 1)))).toBe("message");
  expect(deepestField(tree, plain(30, 1))).toBeUndefined();
});

test("a field that straddles two records is mirrored in both", () => {
  expect(mirror(plain(8, 4), links)).toEqual([wire(13, 2), wire(36, 2)]);
  expect(mirror(wire(0, 31), links)).toEqual([plain(0, 10)]);
  expect(mirror(wire(15, 21), links)).toEqual([]);
});

test("a byte of ciphertext means the field that it encrypts, and a byte of the tag does not", () => {
  expect(nameAt(fieldOfByte(tree, links, wire(36, 1)))).toBe("item");
  expect(nameAt(fieldOfByte(tree, links, wire(15, 1)))).toBe("encrypted");
});

test("opening a field's ancestors shows it, and closing a branch hides all below", () => {
  const names = (toggled) => flatten(tree, new Map(toggled)).map((line) => line.node.name);
  expect(names([])).not.toContain("item");
  expect(names(ancestors("1.2.0.0").map((path) => [path, true]))).toContain("item");
  expect(names([["1", false]])).toEqual(["record", "header", "encrypted", "message"]);
});
