/** Breaks text into lines no wider than `room`: after a space where it can, and else anywhere. The last takes the rest. */
export function wrap(text: string, room: number, mostLines: number, widthOf: (text: string) => number): string[] {
  const lines: string[] = [];
  let rest = text;
  while (lines.length < mostLines - 1) {
    let [width, fits, afterSpace] = [0, 0, 0];
    for (const character of rest) {
      width += widthOf(character);
      if (width > room && character !== " " && fits > 0) break;
      fits += character.length;
      if (character === " ") afterSpace = fits;
    }
    if (fits === rest.length) break;
    lines.push(rest.slice(0, afterSpace || fits));
    rest = rest.slice(afterSpace || fits);
  }
  return [...lines, rest];
}
