import { openInInspect } from "../../../app/navigation";
import { download } from "../../../ui/files";
import type { Lab } from "../lab";
import type { Run } from "../run";
import { savedForm } from "../scenario";

export type ExportKind = "pcapng" | "keylog" | "root" | "scenario";

async function filesOf(lab: Lab, { scenario, seed }: Run, stem: string): Promise<Record<ExportKind, File>> {
  const { pcapng, keylog, rootPem } = await lab.calls.liveFiles({ scenario, seed });
  return {
    pcapng: new File([new Uint8Array(pcapng)], `${stem}.pcapng`),
    keylog: new File([keylog], `${stem}.keylog`),
    root: new File([rootPem], "lab-root.pem"),
    scenario: new File([`${JSON.stringify(savedForm(scenario), null, 2)}\n`], `${stem}.json`),
  };
}

function stemOf({ scenario }: Run): string {
  const words = scenario.title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["scenario"];
  return words.join("-").slice(0, 60);
}

export function save(lab: Lab, kind: ExportKind): Promise<void> {
  return lab.withRun("The file could not be made.", async (run) => {
    const file = (await filesOf(lab, run, stemOf(run)))[kind];
    download(file, file.name);
  });
}

export function inspect(lab: Lab): Promise<void> {
  return lab.withRun("The run could not be handed to Inspect.", async (run) => {
    // Under one name, each run's key log replaces the last.
    const { pcapng, keylog, root } = await filesOf(lab, run, "live-run");
    openInInspect([pcapng, keylog, root].filter(({ size }) => size > 0));
  });
}
