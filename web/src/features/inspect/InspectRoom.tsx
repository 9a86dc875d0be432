import { ClipboardPaste, KeyRound, Plus, X } from "lucide-react";
import { useRef, useState, useSyncExternalStore } from "react";
import { Boundary } from "../../ui/Boundary";
import { visible } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { Placeholder } from "../../ui/Placeholder";
import { Split } from "../../ui/Split";
import { StatusIcon } from "../../ui/Status";
import { ConnectionList } from "./ConnectionList";
import { ConnectionView } from "./ConnectionView";
import { FileList } from "./FileList";
import "./inspect.css";
import { useDropAndPaste } from "./intake";
import { RunSummary } from "./RunSummary";
import { SecretDialog, type SecretForm } from "./SecretDialog";
import type { ConnectionRef, Notice, Run, Session } from "./session";
import { Welcome } from "./Welcome";

function Notices({ notices, session }: { notices: Notice[]; session: Session }) {
  return (
    <div className="notices">
      {notices.map(({ id, status, text }) => (
        <div key={id} className="notice" data-status={status} role={status === "error" ? "alert" : "status"}>
          <p className="remark">
            <StatusIcon status={status} />
            {visible(text)}
          </p>
          <IconButton icon={X} label="Dismiss" onClick={() => session.dismiss(id)} />
        </div>
      ))}
    </div>
  );
}

function Workbench({ run, selected, session }: { run: Run; selected: ConnectionRef | null; session: Session }) {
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
      <Placeholder title="This capture holds no TLS connection">
        <p>TLS over TCP is recognised on any port. QUIC and DTLS are counted, but not judged.</p>
      </Placeholder>
    );
  }
  return (
    <Boundary key={`${run.id}/${selected.id}`}>
      <ConnectionView run={run} id={selected.id} onRestart={restart} />
    </Boundary>
  );
}

export function InspectRoom({ session }: { session: Session }) {
  const state = useSyncExternalStore(session.subscribe, session.getState);
  const { run, selected } = state;
  const dragging = useDropAndPaste(session);
  const [form, setForm] = useState<SecretForm | null>(null);
  const picker = useRef<HTMLInputElement>(null);
  const pick = () => picker.current?.click();
  const files = <FileList state={state} session={session} />;

  return (
    <div className="pane room">
      <Notices notices={state.notices} session={session} />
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
            <Workbench run={run} selected={selected} session={session} />
          </Split>
        ) : (
          <Welcome session={session} adding={state.adding} onPick={pick} onType={setForm}>
            {state.secrets.length > 0 && files}
          </Welcome>
        )}
      </div>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        data-testid="file-input"
        onChange={({ currentTarget: input }) => {
          if (input.files?.length) void session.add([...input.files]);
          // Otherwise choosing the same file again would fire no event.
          input.value = "";
        }}
      />
      {form && <SecretDialog form={form} session={session} onClose={() => setForm(null)} />}
      {dragging && <div className="drop-veil">Drop captures, key logs and keys</div>}
    </div>
  );
}
