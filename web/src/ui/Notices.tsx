import { X } from "lucide-react";
import { visible } from "./format";
import { IconButton } from "./IconButton";
import { StatusIcon } from "./Status";

export interface Notice {
  id: number;
  status: "note" | "error";
  text: string;
  action?: { label: string; run: () => void };
}

export function Notices({ notices, onDismiss }: { notices: Notice[]; onDismiss: (id: number) => void }) {
  return (
    <div className="notices">
      {notices.map(({ id, status, text, action }) => (
        <div key={id} className="notice" data-status={status} role={status === "error" ? "alert" : "status"}>
          <p className="remark">
            <StatusIcon status={status} />
            {visible(text)}
          </p>
          {action && (
            <button className="link" onClick={action.run}>
              {action.label}
            </button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => onDismiss(id)} />
        </div>
      ))}
    </div>
  );
}
