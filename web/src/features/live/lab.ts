// The room's runs, and all that changes them. It knows nothing of React.
import type { ScenarioSample } from "virtual:scenario-samples";
import type { CryptAction, LiveCatalogue, LiveView, RuleInfo, Scenario, Tampering, Viewpoint } from "../../core";
import { fetchFile } from "../../ui/files";
import { describeError } from "../../ui/format";
import { NoticeBoard } from "../../ui/notice-board";
import { Store } from "../../ui/store";
import type { LabCalls } from "./calls";
import { currentStep, Player } from "./diagram/player";
import { Comparison } from "./httpcrypt/comparison";
import { deedOf, NO_OPTIONS, obstacleTo, type Move, type MoveOptions } from "./moves";
import { Progress } from "./pinata/progress";
import { makeRun, type Run } from "./run";
import { actionsOf, withoutLastAction, type FullAction, type FullScenario } from "./scenario";
import { draftOf, numberFaults, scenarioOf, type Draft, type Fault } from "./setup/draft";
import { readLink } from "./sharing/link";
import { activePane, changePanes, setStage, trackOf, type Pane, type Stage } from "./stage";

const FIRST_SEED = 1;

export type Tab =
  | "attack"
  | "pinata"
  | "events"
  | "comparison"
  | "message"
  | "states"
  | "keys"
  | "binding"
  | "verdict"
  | "tamper"
  | "setup";

/** A change to the active run's scenario, which is then run again with the same seed. */
export interface Revision {
  /** How the notice begins if it cannot be run. */
  failure: string;
  change: (scenario: FullScenario) => FullScenario;
  /** Why the new run should not take the old one's place. */
  objection?: (next: LiveView) => string | undefined;
  /** Puts the playhead in the new run. */
  resume: (next: LiveView, old: LiveView) => void;
}

export interface LabState {
  stage: Stage | null;
  catalogue: LiveCatalogue | null;
  /** Where the gallery's choice will go, while the gallery covers the stage. */
  choosing: "instead" | "beside" | null;
  tab: Tab;
  options: MoveOptions;
  /** In this game at the Piñata. */
  hintsShown: number;
  isPresenting: boolean;
  isBusy: boolean;
}

export class Lab extends Store<LabState> {
  readonly board = new NoticeBoard();
  readonly player = new Player();
  readonly progress = new Progress();
  readonly comparison: Comparison;
  #work: Promise<void> = Promise.resolve();
  #rules: RuleInfo[] | null = null;
  /** The tamperings that there were when an action was added, so that Undo takes back whichever came last. */
  readonly #tamperingsBefore = new WeakMap<FullAction | CryptAction, Tampering[]>();

  constructor(readonly calls: LabCalls) {
    super({
      stage: null,
      catalogue: null,
      choosing: null,
      tab: "message",
      options: NO_OPTIONS,
      hintsShown: 0,
      isPresenting: false,
      isBusy: false,
    });
    this.comparison = new Comparison(calls);
  }

  openSample({ file }: ScenarioSample): Promise<void> {
    return this.#inTurn("The scenario could not be loaded.", async () => this.#open(await fetchFile(file)));
  }

  openFile(file: File): Promise<void> {
    return this.#inTurn(`${file.name} was not opened.`, () => this.#open(file));
  }

  openDefaults(): Promise<void> {
    return this.#inTurn("The endpoints could not be set up.", async () => {
      await this.#open(new Blob([JSON.stringify({ format: 1, title: "My setup" })]));
      this.update({ tab: "setup" });
    });
  }

  openScenario(scenario: Scenario, seed: number): Promise<void> {
    return this.#inTurn("The scenario could not be run.", () => this.#open(new Blob([JSON.stringify(scenario)]), seed));
  }

  openLink(address: string): Promise<void> {
    return this.#inTurn("The link was not opened.", async () => {
      const { scenario, seed, step, viewpoint } = await readLink(address);
      const run = await this.#run(await this.calls.readScenario(scenario), seed);
      this.#show(setStage([{ run, viewpoint, draft: draftOf(run) }], 0));
      this.#introduce(run);
      this.player.select({ step: Math.min(step, run.sights.endpoints.source.stepCount - 1) });
    });
  }

  /** Runs the active pane's forms. */
  connect(): Promise<void> {
    return this.#change("The run failed.", async ({ run, draft }) => {
      if ((await this.faultsOf(draft)).length > 0) return;
      const next = await this.#run(scenarioOf(draft, run.scenario), Number(draft.seed));
      // What was typed while it ran stays.
      const isUntouched = this.state.stage?.panes.some((pane) => pane.draft === draft);
      this.#replace(run, isUntouched ? { run: next, draft: draftOf(next) } : { run: next });
      this.player.playFrom(0);
      this.#noteRefusals(next);
    });
  }

  async faultsOf(draft: Draft): Promise<Fault[]> {
    const faults = await this.calls.checkScenario({ ...scenarioOf(draft, draft.scenario), latency_ms: 0 });
    return [...numberFaults(draft), ...faults];
  }

  /** Does something on the connection as it stands at the end of the run. */
  act(move: Move): Promise<void> {
    return this.#change("That could not be done.", async ({ run }) => {
      const { view } = run.sights.endpoints;
      const obstacle = obstacleTo(move, view);
      if (obstacle) return this.board.say("note", obstacle);
      const action = deedOf(move, this.state.options, view);
      const isDone = await this.#append(run, action, { actions: [...run.scenario.actions, action] });
      if (isDone && move === "renegotiate") this.update({ tab: "binding" });
    });
  }

  /** The same, in an HTTPCrypt run. */
  perform(action: CryptAction): Promise<void> {
    return this.#change("That could not be done.", async ({ run }) => {
      const { httpcrypt } = run.scenario;
      if (httpcrypt)
        await this.#append(run, action, { httpcrypt: { ...httpcrypt, actions: [...httpcrypt.actions, action] } });
    });
  }

  undo(): Promise<void> {
    return this.revise({
      failure: "That could not be undone.",
      change: (scenario) => {
        const { tampering } = scenario;
        const last = actionsOf(scenario).at(-1);
        const older = (last && this.#tamperingsBefore.get(last)) ?? [];
        return tampering.some((one) => !older.includes(one))
          ? { ...scenario, tampering: tampering.slice(0, -1) }
          : withoutLastAction(scenario);
      },
      resume: () => this.player.toEnd(),
    });
  }

  revise({ failure, change, objection, resume }: Revision): Promise<void> {
    return this.#change(failure, async ({ run }) => {
      const next = await this.#run(change(run.scenario), run.seed);
      const { view } = next.sights.endpoints;
      const why = objection?.(view);
      if (why) return this.board.say("note", why);
      this.#replace(run, { run: next });
      this.#noteWin(next, run);
      resume(view, run.sights.endpoints.view);
    });
  }

  /** Shows the active run twice, each time with a change. */
  contrast(...changes: [Partial<FullScenario>, Partial<FullScenario>]): Promise<void> {
    return this.#change("The runs could not be compared.", async ({ run: { scenario, seed }, viewpoint }) => {
      const runs = await Promise.all(changes.map((change) => this.#run({ ...scenario, ...change }, seed)));
      this.#show(
        setStage(
          runs.map((run) => ({ run, viewpoint, draft: draftOf(run) })),
          0,
        ),
      );
      this.player.playFrom(0);
    });
  }

  edit(change: Partial<Draft>): void {
    const { stage } = this.state;
    if (!stage) return;
    const { run, draft } = activePane(stage);
    this.update({ stage: { ...stage, panes: changePanes(stage, run, { draft: { ...draft, ...change } }) } });
  }

  look(index: number, viewpoint: Viewpoint): void {
    const { stage } = this.state;
    if (!stage) return;
    this.update({ stage: { ...stage, panes: stage.panes.with(index, { ...stage.panes[index]!, viewpoint }) } });
    // A selected field belongs to one viewpoint's tree.
    const { pinned } = this.player.getState();
    if (pinned) this.player.select({ step: pinned.step });
  }

  activate(active: number): void {
    const { stage } = this.state;
    if (!stage || stage.active === active) return;
    this.update({ stage: { ...stage, active } });
    this.player.load(trackOf(stage, active), stage.timeline.end, true);
  }

  /** Puts the active run beside itself: the same run from the other viewpoint, or a copy with its own life. */
  split(into: "viewpoints" | "copy"): void {
    if (!this.state.stage) return;
    const pane = activePane(this.state.stage);
    if (into === "copy") {
      this.#show(setStage([pane, { ...pane, run: { ...pane.run } }], 1));
      this.update({ tab: "setup" });
    } else {
      const viewpoints: Viewpoint[] = ["endpoints", "eavesdropper"];
      this.#show(
        setStage(
          viewpoints.map((viewpoint) => ({ ...pane, viewpoint })),
          0,
        ),
      );
    }
    this.player.toEnd();
  }

  closePane(index: number): void {
    const { stage } = this.state;
    if (!stage || stage.panes.length < 2) return;
    const kept = stage.panes.toSpliced(index, 1);
    const step = kept[0]?.run === activePane(stage).run ? currentStep(this.player.getState()) : null;
    this.#show(setStage(kept, 0));
    if (step === null) this.player.toEnd();
    else this.player.select({ step });
  }

  choose(choosing: LabState["choosing"]): void {
    this.player.pause();
    this.board.clear();
    this.update({ choosing });
  }

  showTab(tab: Tab): void {
    this.update({ tab });
  }

  showHint(): void {
    this.update({ hintsShown: this.state.hintsShown + 1 });
  }

  setOptions(change: Partial<MoveOptions>): void {
    this.update({ options: { ...this.state.options, ...change } });
  }

  present(isPresenting: boolean): void {
    this.player.pause();
    this.board.clear();
    this.update({ isPresenting });
  }

  /** Does work on the active run, such as an export. A failure becomes a notice that begins with `failure`. */
  withRun(failure: string, work: (run: Run) => Promise<void>): Promise<void> {
    return this.#change(failure, ({ run }) => work(run));
  }

  async #open(file: Blob, seed = FIRST_SEED) {
    const scenario = await this.calls.readScenario(file);
    const run = await this.#run(scenario, seed);
    const { stage, choosing } = this.state;
    const pane: Pane = { run, viewpoint: "endpoints", draft: draftOf(run) };
    if (!stage || scenario.pinata) this.#show(setStage([pane], 0));
    else if (choosing === "beside") this.#show(setStage([activePane(stage), pane], 1));
    else this.#replace(activePane(stage).run, { run, draft: pane.draft });
    this.#introduce(run);
    this.player.playFrom(0);
    this.#noteRefusals(run);
  }

  /** Runs again with `change`, which adds the action, and plays what that adds. False if it is refused. */
  async #append(run: Run, action: FullAction | CryptAction, change: Partial<FullScenario>): Promise<boolean> {
    this.#tamperingsBefore.set(action, run.scenario.tampering);
    const next = await this.#run({ ...run.scenario, ...change }, run.seed);
    const [old, { refusals }] = [run.sights.endpoints.view, next.sights.endpoints.view];
    const refusal = refusals.find((refused) => refused.action === actionsOf(run.scenario).length);
    if (refusal) this.board.say("note", refusal.message);
    else {
      this.#replace(run, { run: next });
      this.player.playFrom(old.steps.length);
    }
    return !refusal;
  }

  #introduce({ scenario: { kind } }: Run) {
    if (kind !== "tls") this.update({ tab: kind === "httpcrypt" ? "events" : kind, hintsShown: 0 });
  }

  /** Only a game that is won by playing counts, and not one that comes won in a link. */
  #noteWin(next: Run, old: Run) {
    const isWon = ({ sights }: Run) => sights.endpoints.view.attack?.succeeded;
    if (!next.scenario.pinata || !isWon(next) || isWon(old)) return;
    this.progress.solve(next.scenario.pinata.level);
    this.update({ tab: "pinata" });
  }

  #noteRefusals(run: Run) {
    const noun = run.scenario.pinata ? "Move" : "Action";
    for (const { action, message } of run.sights.endpoints.view.refusals) {
      this.board.say("note", `${noun} ${action + 1} was passed over. ${message}`);
    }
  }

  async #run(scenario: FullScenario, seed: number): Promise<Run> {
    this.#rules ??= await this.calls.rules();
    if (!this.state.catalogue) this.update({ catalogue: await this.calls.liveCatalogue() });
    return makeRun(this.calls, scenario, seed, this.#rules);
  }

  #replace(old: Run, change: Partial<Pane>) {
    const { stage } = this.state;
    if (stage) this.#show(setStage(changePanes(stage, old, change), stage.active));
  }

  #show(stage: Stage) {
    this.update({ stage, choosing: null });
    this.player.load(trackOf(stage, stage.active), stage.timeline.end);
  }

  #change(failure: string, work: (pane: Pane) => Promise<void>): Promise<void> {
    return this.#inTurn(failure, async () => {
      if (this.state.stage) await work(activePane(this.state.stage));
    });
  }

  /** Each change builds on the run that the one before it left, however fast the buttons are pressed. */
  #inTurn(failure: string, work: () => Promise<void>): Promise<void> {
    this.#work = this.#work.then(async () => {
      this.board.clear();
      this.update({ isBusy: true });
      await work().catch((error) => this.board.say("error", `${failure} ${describeError(error).replace(/\.?$/, ".")}`));
      this.update({ isBusy: false });
    });
    return this.#work;
  }
}
