import type { LiveStep, LiveView } from "../../core";

/** With no keys, the oracle cannot tell when they change, and goes on using the first name. */
function overheard(live: LiveStep): LiveStep {
  const { step } = live;
  const epoch = step.epoch.encrypted ? { ...step.epoch, name: "unknown keys" } : step.epoch;
  return { ...live, step: { ...step, epoch }, is_dropped: false };
}

/**
 * The core withholds secret values from an eavesdropper, but still reports how the endpoints fared. Taking that out
 * here, once, means that no panel can show it.
 */
export function withoutSecrets(view: LiveView): LiveView {
  const firstHidden = view.connections.map((_, connection) => {
    const index = view.steps.findIndex((live) => live.connection === connection && live.step.epoch.encrypted);
    return index < 0 ? Infinity : index;
  });
  // Even a value's name and step can tell what an encrypted record held, such as a KeyUpdate.
  const keys = view.keys.filter(({ step }) => step < firstHidden[view.steps[step]!.connection]!);
  return {
    ...view,
    keys: keys.map((key) => ({ ...key, inputs: key.inputs.map((input) => keys.indexOf(view.keys[input]!)) })),
    steps: view.steps.map(overheard),
    handshakes: view.handshakes.map((handshake) => ({
      ...handshake,
      established_ms: { client: null, server: null },
      terms: null,
      is_declined: false,
    })),
  };
}
