import { ActionBar } from "./ActionBar";
import { CryptBar } from "./httpcrypt/CryptBar";
import type { Lab } from "./lab";
import type { MoveOptions } from "./moves";
import { PinataBar } from "./pinata/PinataBar";
import type { Pane } from "./stage";

/** What the user can do next. An attack follows its own script, and so has nothing. */
export function MoveBar(props: { lab: Lab; options: MoveOptions; pane: Pane }) {
  const { kind, pinata, httpcrypt } = props.pane.run.scenario;
  if (pinata) return <PinataBar lab={props.lab} scenario={props.pane.run.scenario} />;
  if (httpcrypt) return <CryptBar lab={props.lab} setup={httpcrypt} pane={props.pane} />;
  return kind === "tls" && <ActionBar {...props} />;
}
