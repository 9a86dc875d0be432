// The buttons come with the page. Their dialogs load on demand.
import { Download, GitCompareArrows, type LucideIcon } from "lucide-react";
import { lazy, Suspense, useState, type ReactNode } from "react";
import { Boundary } from "../../ui/Boundary";
import type { CompareProps } from "./compare/CompareDialog";
import type { ExportProps } from "./export/ExportDialog";

const CompareDialog = lazy(() => import("./compare/CompareDialog"));
const ExportDialog = lazy(() => import("./export/ExportDialog"));

interface Props {
  icon: LucideIcon;
  label: string;
  className?: string;
  children: (close: () => void) => ReactNode;
}

function DialogButton({ icon: Icon, label, className = "", children }: Props) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <button className={`button ${className}`} aria-haspopup="dialog" onClick={() => setIsOpen(true)}>
        <Icon size={13} />
        {label}
      </button>
      {isOpen && (
        <Boundary>
          <Suspense>{children(() => setIsOpen(false))}</Suspense>
        </Boundary>
      )}
    </>
  );
}

export function ExportButton(props: ExportProps) {
  return (
    <DialogButton icon={Download} label="Export">
      {(close) => <ExportDialog {...props} onClose={close} />}
    </DialogButton>
  );
}

export function CompareButton(props: CompareProps) {
  return (
    <DialogButton icon={GitCompareArrows} label="Compare" className="push">
      {(close) => <CompareDialog {...props} onClose={close} />}
    </DialogButton>
  );
}
