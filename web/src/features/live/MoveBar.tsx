import { ActionBar } from "./ActionBar";
import type { Lab } from "./lab";
import type { MoveOptions } from "./moves";
import { PinataBar } from "./pinata/PinataBar";
import type { Pane } from "./stage";

/** What the user can do next. An attack follows its own script, and so has nothing. */
export function MoveBar(props: { lab: Lab; options: MoveOptions; pane: Pane }) {
  const { kind, pinata } = props.pane.run.scenario;
  if (pinata) return <PinataBar lab={props.lab} pinata={pinata} />;
  return kind === "tls" && <ActionBar {...props} />;
}
