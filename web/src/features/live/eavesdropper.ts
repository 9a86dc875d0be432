import type { LiveView } from "../../core";

/**
 * The core's view for an eavesdropper still holds what the endpoints report of themselves. Taking that out here,
 * once, means that no panel can show it.
 */
export function withoutSecrets(view: LiveView): LiveView {
  const firstHidden = view.connections.map((_, connection) => {
    const index = view.steps.findIndex((live) => live.connection === connection && live.step.epoch.encrypted);
    return index < 0 ? Infinity : index;
  });
  const isInTheClear = (step: number) => step < firstHidden[view.steps[step]!.connection]!;
  // Even a value's name and step can tell what an encrypted record held, such as a KeyUpdate.
  const keys = view.keys.filter(({ step }) => isInTheClear(step));
  return {
    ...view,
    keys: keys.map((key) => ({ ...key, inputs: key.inputs.map((input) => keys.indexOf(view.keys[input]!)) })),
    steps: view.steps.map((live) => ({ ...live, is_dropped: false })),
    moments: view.moments.map((moment) =>
      isInTheClear(moment.step)
        ? moment
        : { ...moment, passed: null, state: "", state_in_words: "Hidden by encryption" },
    ),
    connections: view.connections.map((connection) => ({ ...connection, abort: null })),
    handshakes: view.handshakes.map((handshake) => ({
      ...handshake,
      established_ms: { client: null, server: null },
      terms: null,
      client_identity: null,
      is_declined: false,
    })),
  };
}
