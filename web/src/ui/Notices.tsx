import { X } from "lucide-react";
import { useSyncExternalStore } from "react";
import { visible } from "./format";
import { IconButton } from "./IconButton";
import type { NoticeBoard } from "./notice-board";
import { StatusIcon } from "./Status";

export function Notices({ board }: { board: NoticeBoard }) {
  const { notices } = useSyncExternalStore(board.subscribe, board.getState);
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
          <IconButton icon={X} label="Dismiss" onClick={() => board.dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
