import { ClipboardPaste, KeyRound, Plus } from "lucide-react";
import { useRef, useState, useSyncExternalStore } from "react";
import { Boundary } from "../../ui/Boundary";
import { visible } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { Intake } from "../../ui/Intake";
import { Notices } from "../../ui/Notices";
import { Placeholder } from "../../ui/Placeholder";
import { Split } from "../../ui/Split";
import { ConnectionList } from "./ConnectionList";
import { ConnectionView } from "./ConnectionView";
import { FileList } from "./FileList";
import "./inspect.css";
import { RunSummary } from "./RunSummary";
import { SecretDialog, type SecretForm } from "./SecretDialog";
import type { ConnectionRef, LoadedSecret, Run, Session } from "./session";
import { Welcome } from "./Welcome";

interface WorkbenchProps {
  run: Run;
  selected: ConnectionRef | null;
  isWithheld: boolean;
  secrets: LoadedSecret[];
  session: Session;
}

function Workbench({ run, selected, isWithheld, secrets, session }: WorkbenchProps) {
  const restart = () => session.judge();
  if (run.state === "running") {
    return (
      <Placeholder title="Judging the capture…">
        <p>{selected ? "The selected connection opens when that is done." : "Connections are listed as they end."}</p>
      </Placeholder>
    );
  }
  if (run.state !== "done") {
    const failed = run.state === "failed";
    return (
      <Placeholder title={failed ? "The capture could not be read" : "Cancelled"} alert={failed}>
        <p>{failed ? visible(run.message) : "Your files are still loaded."}</p>
        <button className="button" onClick={restart}>
          Judge again
        </button>
      </Placeholder>
    );
  }
  if (!selected) {
    return (
      <Placeholder title="This capture holds no TLS or HTTPCrypt connection">
        <p>Both are recognised over TCP, on any port. QUIC and DTLS are counted, but not judged.</p>
      </Placeholder>
    );
  }
  if (isWithheld) {
    return (
      <Placeholder title="The engine stopped while this connection was shown">
        <p>Every verdict in the list stands.</p>
        <button className="button" onClick={() => session.select(selected)}>
          Open it again
        </button>
      </Placeholder>
    );
  }
  const roots = secrets.flatMap(({ secret, outcome }) =>
    secret.kind === "certificates" && outcome?.status === "loaded" ? [new File([secret.data], secret.name)] : [],
  );
  return (
    <Boundary key={`${run.id}/${selected.id}`}>
      <ConnectionView run={run} id={selected.id} roots={roots} onRestart={restart} />
    </Boundary>
  );
}

export function InspectRoom({ session }: { session: Session }) {
  const state = useSyncExternalStore(session.subscribe, session.getState);
  const { run, selected } = state;
  const [form, setForm] = useState<SecretForm | null>(null);
  const picker = useRef<HTMLInputElement>(null);
  const pick = () => picker.current?.click();
  const files = <FileList state={state} session={session} />;

  return (
    <div className="pane room">
      <Notices notices={state.notices} onDismiss={(id) => session.dismiss(id)} />
      <div className="pane-body">
        {run ? (
          <Split orientation="horizontal" first="21%" minimum={220} label="Resize the connection list">
            <aside className="pane" aria-label="Files and connections">
              <header className="toolbar file-tools">
                <h2>Files</h2>
                <IconButton icon={Plus} label="Add files" onClick={pick} />
                <IconButton icon={ClipboardPaste} label="Paste secrets" onClick={() => setForm("text")} />
                <IconButton icon={KeyRound} label="Enter a PSK" onClick={() => setForm("psk")} />
                <button className="link push" onClick={() => session.clear()}>
                  Close all
                </button>
              </header>
              {files}
              <RunSummary run={run} onCancel={() => session.cancel()} />
              {(run.state === "running" || run.state === "done") && (
                <ConnectionList run={run} selected={selected} onSelect={(connection) => session.select(connection)} />
              )}
            </aside>
            <Workbench
              run={run}
              selected={selected}
              isWithheld={state.isWithheld}
              secrets={state.secrets}
              session={session}
            />
          </Split>
        ) : (
          <Welcome session={session} adding={state.adding} onPick={pick} onType={setForm}>
            {state.secrets.length > 0 && files}
          </Welcome>
        )}
      </div>
      {form && <SecretDialog form={form} session={session} onClose={() => setForm(null)} />}
      <Intake
        picker={picker}
        testId="file-input"
        invitation="Drop captures, key logs, keys and roots to trust"
        onFiles={(added) => void session.add(added)}
      />
    </div>
  );
}
