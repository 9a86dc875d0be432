import { Keyboard } from "lucide-react";
import { useSyncExternalStore } from "react";
import { CloseButton, PageDialog } from "../ui/Dialog";
import { IconButton } from "../ui/IconButton";
import { characterKeys } from "../ui/keys";
import { APP_KEYS, keyName, SHORTCUT_GROUPS } from "../ui/shortcuts";
import "./shortcut-sheet.css";

const TITLE = "Keyboard shortcuts";

function Sheet({ onClose }: { onClose: () => void }) {
  const { areOn } = useSyncExternalStore(characterKeys.subscribe, characterKeys.getState);
  return (
    <PageDialog title={TITLE} className="shortcut-sheet" onClose={onClose}>
      <div className="dialog-bar">
        <p className="soft">Tab reaches every control. The arrow keys move along tabs, and move a divider.</p>
        <CloseButton>Close</CloseButton>
      </div>
      <div className="shortcut-groups">
        {SHORTCUT_GROUPS.map(({ title, shortcuts }) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {Object.values(shortcuts).map(({ keys, does }) => (
                <div key={does}>
                  <dt>{does}</dt>
                  <dd>
                    {keys.map((key) => (
                      <kbd key={key}>{keyName(key)}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <footer>
        <label>
          <input type="checkbox" checked={areOn} onChange={() => characterKeys.turn(!areOn)} /> Letters, digits and
          signs are shortcuts
        </label>
        <a className="link push" href="./licences.txt" target="_blank">
          Licences
        </a>
      </footer>
    </PageDialog>
  );
}

export function ShortcutSheet({ isOpen, onChange }: { isOpen: boolean; onChange: (isOpen: boolean) => void }) {
  return (
    <>
      <IconButton icon={Keyboard} label={TITLE} shortcut={APP_KEYS.sheet} onClick={() => onChange(true)} />
      {isOpen && <Sheet onClose={() => onChange(false)} />}
    </>
  );
}
