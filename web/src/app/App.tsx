import { startEngine } from "../../../wasm-core/host/browser.js";
import { InspectRoom } from "../features/inspect/InspectRoom";
import { Session } from "../features/inspect/session";
import { Boundary } from "../ui/Boundary";
import { Placeholder } from "../ui/Placeholder";
import { supportsWasmSimd } from "./support";
import { ThemeToggle } from "./ThemeToggle";

const supported = supportsWasmSimd();
// Held outside React, so that the user's files outlive a crash of the view.
const session = new Session(startEngine);

export function App() {
  return (
    <div className="app">
      <header className="app-bar">
        <img src="./icon.svg" alt="" width={18} height={18} />
        <h1>Handshake Lab</h1>
        <span className="app-room">Inspect</span>
        <span className="app-promise">Your files stay in this browser</span>
        <ThemeToggle />
      </header>
      <main>
        {supported ? (
          <Boundary>
            <InspectRoom session={session} />
          </Boundary>
        ) : (
          <Placeholder title="This browser cannot run Handshake Lab" alert>
            <p>
              It needs WebAssembly with SIMD: Chrome or Edge 91, Firefox 89, Safari 16.4, or anything later. If yours is
              that recent, a setting such as Lockdown Mode may have turned WebAssembly off.
            </p>
          </Placeholder>
        )}
      </main>
    </div>
  );
}
