import type { LiveView, RuleInfo, Viewpoint } from "../../core";
import type { TraceSource } from "../../ui/trace/source";
import type { LabCalls } from "./calls";
import { withoutSecrets } from "./eavesdropper";
import type { FullScenario } from "./scenario";

/** A run from one viewpoint. */
export interface Sight {
  view: LiveView;
  source: TraceSource;
}

/** A scenario that has been run to its end. */
export interface Run {
  scenario: FullScenario;
  seed: number;
  sights: Record<Viewpoint, Sight>;
}

let nextKey = 0;

export async function makeRun(calls: LabCalls, scenario: FullScenario, seed: number, rules: RuleInfo[]): Promise<Run> {
  const request = { scenario, seed };

  async function see(viewpoint: Viewpoint): Promise<Sight> {
    const whole = await calls.liveView(request, viewpoint);
    const view = viewpoint === "eavesdropper" ? withoutSecrets(whole) : whole;
    const steps = view.steps.map(({ step }) => step);
    const source: TraceSource = {
      key: `live/${nextKey++}`,
      rows: steps.map((step) => ({ row: "step", ...step })),
      stepCount: steps.length,
      findings: view.findings,
      rules: new Map(rules.map((rule) => [rule.id, rule])),
      steps: (first, count) => Promise.resolve(steps.slice(first, first + count)),
      detail: (step) => calls.liveDetail(request, viewpoint, step),
    };
    return { view, source };
  }

  return { scenario, seed, sights: { endpoints: await see("endpoints"), eavesdropper: await see("eavesdropper") } };
}
