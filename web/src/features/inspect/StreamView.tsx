import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Download } from "lucide-react";
import { useState } from "react";
import type { Connection, Side } from "../../core";
import { Choice } from "../../ui/Choice";
import { download } from "../../ui/files";
import { capitalise, describeError, formatNumber, formatSize, visible } from "../../ui/format";
import { HexView } from "../../ui/HexView";
import { IconButton } from "../../ui/IconButton";
import { Placeholder } from "../../ui/Placeholder";
import { StatusIcon } from "../../ui/Status";
import type { Run } from "./session";
import { PAGE_BYTES, readPage } from "./stream-page";

const SIDES: Side[] = ["client", "server"];

type Format = "text" | "hex";

function Pager({ page, pages, onChange }: { page: number; pages: number; onChange: (page: number) => void }) {
  return (
    <footer className="toolbar pager">
      <IconButton icon={ChevronLeft} label="Previous page" disabled={page === 0} onClick={() => onChange(page - 1)} />
      <input
        key={page}
        className="input"
        type="number"
        aria-label="Page"
        min={1}
        max={pages}
        required
        defaultValue={page + 1}
        onKeyDown={({ key, currentTarget }) => {
          if (key === "Enter" && currentTarget.reportValidity()) onChange(currentTarget.valueAsNumber - 1);
        }}
      />
      <span className="soft">of {formatNumber(pages)}</span>
      <IconButton
        icon={ChevronRight}
        label="Next page"
        disabled={page === pages - 1}
        onClick={() => onChange(page + 1)}
      />
      <span className="soft push clip">From byte {formatNumber(page * PAGE_BYTES)}</span>
    </footer>
  );
}

interface Stream {
  key: unknown[];
  size: number;
  read: (signal: AbortSignal, start?: number, end?: number) => Promise<Blob>;
}

function Pages({ stream, format }: { stream: Stream; format: Format }) {
  const [page, setPage] = useState(0);
  const pages = Math.ceil(stream.size / PAGE_BYTES);
  const { data, error } = useQuery({
    queryKey: [...stream.key, page],
    queryFn: ({ signal }) => readPage((start, end) => stream.read(signal, start, end), page),
    placeholderData: keepPreviousData,
  });
  if (error) return <Placeholder title={describeError(error)} alert />;
  return (
    <>
      {data &&
        (format === "hex" ? (
          <HexView key={data.base} label="Stream bytes" bytes={data.bytes} base={data.base} />
        ) : (
          <pre key={data.base} className="pane-body stream-text" role="group" aria-label="Stream text" tabIndex={0}>
            {data.text}
          </pre>
        ))}
      {pages > 1 && <Pager page={page} pages={pages} onChange={setPage} />}
    </>
  );
}

/** The application data that each side sent. */
export function StreamView({ run, connection }: { run: Run; connection: Connection }) {
  const size = (side: Side) => connection.app_data[side]?.bytes ?? 0;
  const [side, setSide] = useState<Side>(SIDES.find((candidate) => size(candidate) > 0) ?? "client");
  const [format, setFormat] = useState<Format>("text");
  const stream: Stream = {
    key: [run.id, connection.id, "plaintext", side],
    size: size(side),
    read: (signal, start, end) =>
      run.inspector.ask(connection.id, signal, (engine) => engine.plaintext(side, start, end)),
  };
  const saving = useMutation({
    networkMode: "always",
    mutationFn: async () =>
      download(await stream.read(new AbortController().signal), `frame-${connection.first_frame}-${side}.bin`),
  });
  const { state, message } = connection.decryption[side];

  function body() {
    if (size(side) === 0) {
      return (
        <Placeholder title={state === "full" ? `The ${side} sent no application data` : "Nothing could be read"}>
          {message && <p>{visible(message)}</p>}
        </Placeholder>
      );
    }
    return (
      <>
        {saving.error && (
          <p className="remark stream-warning" role="alert">
            <StatusIcon status="error" />
            {describeError(saving.error)}
          </p>
        )}
        {state !== "full" && (
          <p className="remark stream-warning">
            <StatusIcon status="warning" />
            This is only the part that could be decrypted. {visible(message ?? "")}
          </p>
        )}
        <Pages key={side} stream={stream} format={format} />
      </>
    );
  }

  return (
    <>
      <div className="toolbar stream-tools">
        <Choice
          label="Sender"
          value={side}
          onChange={setSide}
          options={SIDES.map((value) => ({ value, content: `${capitalise(value)} · ${formatSize(size(value))}` }))}
        />
        <Choice<Format>
          label="Format"
          value={format}
          onChange={setFormat}
          options={[
            { value: "text", content: "Text" },
            { value: "hex", content: "Hex" },
          ]}
        />
        <button
          className="button push"
          disabled={stream.size === 0 || saving.isPending}
          onClick={() => saving.mutate()}
        >
          <Download size={13} />
          {saving.isPending ? "Decrypting…" : "Download"}
        </button>
      </div>
      {body()}
    </>
  );
}
