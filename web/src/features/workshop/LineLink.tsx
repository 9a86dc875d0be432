export type ShowLine = (line: number) => void;

export function LineLink({ line, onShowLine }: { line: number | null; onShowLine: ShowLine }) {
  if (line === null) return null;
  return (
    <button className="link workshop-line" onClick={() => onShowLine(line)}>
      line {line}
    </button>
  );
}
