// The room's entry, which loads on demand. Its state is held outside React, and so outlives a crash of the view.
import { startEngine } from "../../../../wasm-core/host/browser.js";
import { CertificatesRoom } from "./CertificatesRoom";
import { Desk } from "./desk";
import { Maker } from "./make/maker";
import { lastingCalls } from "./worker";

export const desk = new Desk(lastingCalls(startEngine));
const maker = new Maker(startEngine);

export default function Room() {
  return <CertificatesRoom desk={desk} maker={maker} />;
}
