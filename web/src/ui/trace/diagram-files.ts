import type { Diagram } from "../../exports/diagram/diagram";
import { toMermaid } from "../../exports/diagram/mermaid";
import { toPng } from "../../exports/diagram/png";
import { toSvg } from "../../exports/diagram/svg";
import { DARK, LIGHT } from "../../exports/palette";
import { download } from "../files";
import type { Saveable } from "../SaveList";

/** As a chart is, a picture is saved in the colours that the page has. */
const palette = () => (document.documentElement.dataset.theme === "dark" ? DARK : LIGHT);

const FORMS = [
  { name: "SVG", extension: "svg", use: "a drawing that scales", make: (of: Diagram) => toSvg(of, palette()).text },
  {
    name: "PNG",
    extension: "png",
    use: "an image, for a slide or a ticket",
    make: (of: Diagram) => toPng(of, palette()),
  },
  { name: "Mermaid", extension: "mmd", use: "text, for Markdown and wikis", make: toMermaid },
];

export function diagramFiles(stem: string, read: (signal: AbortSignal) => Diagram | Promise<Diagram>): Saveable[] {
  return FORMS.map(({ name, extension, use, make }) => ({
    name,
    label: `Save the diagram as ${name}`,
    use,
    save: async (signal) => download(await make(await read(signal)), `${stem}.${extension}`),
  }));
}
