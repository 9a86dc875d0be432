// The room's entry. The session is held outside React, so that the user's files outlive a crash of the view.
import { startEngine } from "../../../../wasm-core/host/browser.js";
import { InspectRoom } from "./InspectRoom";
import { Session } from "./session";

export const session = new Session(startEngine);

export default function Room() {
  return <InspectRoom session={session} />;
}
