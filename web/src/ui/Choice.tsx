import type { ReactNode } from "react";

interface Props<T> {
  label: string;
  value: T;
  options: { value: T; content: ReactNode; label?: string }[];
  onChange: (value: T) => void;
}

/** A row of buttons, of which one is pressed. */
export function Choice<T>({ label, value, options, onChange }: Props<T>) {
  return (
    <div className="choice" role="group" aria-label={label}>
      {options.map((option) => (
        <button
          key={String(option.value)}
          type="button"
          aria-pressed={option.value === value}
          aria-label={option.label}
          title={option.label}
          onClick={() => onChange(option.value)}
        >
          {option.content}
        </button>
      ))}
    </div>
  );
}
