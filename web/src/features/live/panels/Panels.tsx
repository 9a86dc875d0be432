import * as Tabs from "@radix-ui/react-tabs";
import { SlidersHorizontal } from "lucide-react";
import { useMemo } from "react";
import { visible } from "../../../ui/format";
import { StatusBadge, StatusIcon } from "../../../ui/Status";
import type { Selection } from "../../../ui/trace/source";
import { StepView } from "../../../ui/trace/StepView";
import { VerdictPanel } from "../../../ui/trace/VerdictPanel";
import { usePlayback, usePosition } from "../diagram/position";
import type { Tab } from "../lab";
import { SetupForm } from "../setup/SetupForm";
import { activePane, sightOf } from "../stage";
import type { StageProps } from "../Workbench";
import { BindingPanel } from "./Binding";
import { KeySchedule } from "./KeySchedule";
import "./panels.css";
import { StateCharts } from "./StateChart";
import { Terms } from "./Terms";

export function Panels({ lab, state, stage, catalogue }: StageProps) {
  const pane = activePane(stage);
  const { view, source } = sightOf(pane);
  const position = usePosition(lab.player);
  const pinned = usePlayback(lab.player, (playback) => playback.pinned);
  const selection = useMemo(() => pinned ?? { step: position.step }, [pinned, position.step]);
  const live = view.steps[position.step]!;
  const { judged } = view.connections[live.connection]!;
  const select = (next: Selection) => lab.player.select(next);
  const selectStep = (step: number) => select({ step });

  function showMessage(next: Selection) {
    select(next);
    lab.showTab("message");
  }

  async function showBytes(step: number, hex: string) {
    selectStep(step);
    const detail = await source.detail(step, new AbortController().signal).catch(() => null);
    const at = detail?.buffers.find(({ id }) => id === "plaintext")?.hex.indexOf(hex) ?? -1;
    showMessage(at < 0 ? { step } : { step, span: { buffer: "plaintext", offset: at / 2, length: hex.length / 2 } });
  }

  const content = { className: "pane pane-body", tabIndex: -1 };
  return (
    <Tabs.Root className="pane live-panels" value={state.tab} onValueChange={(tab) => lab.showTab(tab as Tab)}>
      <Tabs.List className="toolbar tabs" aria-label="Panels">
        <Tabs.Trigger value="message">Message</Tabs.Trigger>
        <Tabs.Trigger value="states">States</Tabs.Trigger>
        <Tabs.Trigger value="keys">Keys</Tabs.Trigger>
        <Tabs.Trigger value="binding">Renegotiation</Tabs.Trigger>
        <Tabs.Trigger value="verdict">
          Verdict <StatusIcon status={judged.verdict} size={13} />
        </Tabs.Trigger>
        <Tabs.Trigger value="setup" className="push">
          <SlidersHorizontal size={13} /> Configure
        </Tabs.Trigger>
      </Tabs.List>
      <Tabs.Content {...content} value="message">
        {/* Without the key, the other viewpoint's message would stay while this one loads. */}
        <StepView key={source.key} source={source} selection={selection} onSelect={select} />
      </Tabs.Content>
      <Tabs.Content {...content} value="states">
        <StateCharts chart={catalogue.chart} view={view} position={position} onSelect={selectStep} />
      </Tabs.Content>
      <Tabs.Content {...content} value="keys">
        <KeySchedule key={source.key} view={view} position={position} onSelect={selectStep} />
      </Tabs.Content>
      <Tabs.Content {...content} value="binding">
        <BindingPanel
          view={view}
          viewpoint={pane.viewpoint}
          position={position}
          onSelect={selectStep}
          onShowBytes={(step, hex) => void showBytes(step, hex)}
        />
      </Tabs.Content>
      <Tabs.Content {...content} value="verdict">
        <header className="live-verdict" data-testid="live-verdict">
          <StatusBadge status={judged.verdict} />
          <p>
            {view.connections.length > 1 && <b>Connection {live.connection + 1}: </b>}
            {visible(judged.summary)}
          </p>
        </header>
        <VerdictPanel connection={judged} rules={source.rules} selection={selection} onSelect={showMessage}>
          {view.handshakes.map(
            (handshake, index) =>
              handshake.connection === live.connection &&
              handshake.terms && (
                <section key={index} aria-label={`Terms of handshake ${index + 1}`}>
                  <h3>Agreed in handshake {index + 1}</h3>
                  <Terms handshake={handshake} />
                </section>
              ),
          )}
        </VerdictPanel>
      </Tabs.Content>
      <Tabs.Content {...content} value="setup">
        <SetupForm lab={lab} pane={pane} catalogue={catalogue} />
      </Tabs.Content>
    </Tabs.Root>
  );
}
