// The room's entry, which loads on demand. Its state is held outside React, and so outlives a crash of the view.
import { startLab } from "../../../../wasm-core/host/browser.js";
import { CertificatesRoom } from "./CertificatesRoom";
import { Desk } from "./desk";
import { Maker } from "./make/maker";
import { lastingCalls } from "./worker";

export const desk = new Desk(lastingCalls(startLab));
const maker = new Maker(startLab);

export default function Room() {
  return <CertificatesRoom desk={desk} maker={maker} />;
}
