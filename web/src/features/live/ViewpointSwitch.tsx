import { Eye, KeyRound } from "lucide-react";
import type { Viewpoint } from "../../core";
import { Choice } from "../../ui/Choice";

const VIEWPOINTS = [
  { value: "endpoints", label: "Endpoints", icon: KeyRound },
  { value: "eavesdropper", label: "Eavesdropper", icon: Eye },
] as const;

interface Props {
  value: Viewpoint;
  /** Whether to leave out the words. */
  isCompact?: boolean;
  onChange: (viewpoint: Viewpoint) => void;
}

export function ViewpointSwitch({ value, isCompact, onChange }: Props) {
  const options = VIEWPOINTS.map(({ value, label, icon: Icon }) => ({
    value,
    label,
    content: (
      <>
        <Icon size={13} />
        {!isCompact && label}
      </>
    ),
  }));
  return <Choice label="Viewpoint" value={value} options={options} onChange={onChange} />;
}
