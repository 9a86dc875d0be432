// Spreads the core's jobs over helper threads. When they are all busy, the engine's own thread lends a hand.
import type { Core } from "../pkg/oracle.js";
import type { Helper } from "./helper.js";
import type { Platform } from "./platform.js";
import { solve } from "./solve.js";

/** Past this, the thread that reads the capture cannot feed them. */
const MOST_HELPERS = 8;
/** Enough that a helper never waits for its next batch. */
const BATCHES_A_HELPER = 4;
/** Fewer jobs than this are done before a helper has started. It is about a hundred signatures. */
const UNHELPED_BYTES = 64 * 1024;

export interface Staffing {
  platform?: Platform;
  /** The machine's, the engine's own included. */
  cores?: number;
  startHelper?: () => Helper;
}

interface Hand {
  helper: Helper;
  batches: number;
}

export class Crew {
  readonly #core: Core;
  readonly #staffing: Staffing;
  readonly #hands = new Set<Hand>();
  #vacancies: number;
  /** Oldest first. */
  readonly #batches = new Set<Promise<void>>();
  #jobBytes = 0;
  #isDismissed = false;
  readonly hasHelpers: boolean;
  /** Why a helper failed, if one did. */
  failure: string | undefined;

  constructor(core: Core, staffing: Staffing) {
    this.#core = core;
    this.#staffing = staffing;
    this.#vacancies = staffing.startHelper ? Math.min((staffing.cores ?? 1) - 1, MOST_HELPERS) : 0;
    this.hasHelpers = this.#vacancies > 0;
  }

  /** Hands out what has come up. It waits only while too much is unanswered, which bounds the memory. */
  async dispatch(): Promise<void> {
    this.#handOut();
    while (this.#batches.size > BATCHES_A_HELPER * (this.#hands.size + 1)) await this.#oldest();
  }

  /** Waits until every job is answered, those that the answers bring up too. */
  async drain(): Promise<void> {
    for (this.#handOut(); this.#batches.size > 0; this.#handOut()) await this.#oldest();
  }

  get awaitsHelper(): boolean {
    return [...this.#hands].some(({ batches }) => batches > 0);
  }

  dismiss(): void {
    this.#isDismissed = true;
    for (const { helper } of this.#hands) helper.stop();
  }

  async #oldest(): Promise<void> {
    await this.#batches.values().next().value;
  }

  #handOut(): void {
    const jobs = this.#core.takeJobs();
    if (!jobs) return;
    const batch = this.#solve(jobs).then((solutions) => {
      if (!this.#isDismissed) this.#core.answer(solutions);
      this.#batches.delete(batch);
    });
    // One that fails stays, and ends the analysis when it is awaited.
    batch.catch(() => undefined);
    this.#batches.add(batch);
  }

  async #solve(jobs: Uint8Array): Promise<Uint8Array> {
    let hand: Hand | undefined;
    try {
      this.#jobBytes += jobs.length;
      if (this.#jobBytes > UNHELPED_BYTES) hand = this.#freeHand();
      if (hand) {
        hand.batches++;
        const solutions = await hand.helper.solve(jobs);
        hand.batches--;
        return solutions;
      }
    } catch (error) {
      if (this.#isDismissed) throw error;
      // The first to fail is replaced. A second failure suggests that threads cannot run here.
      if (hand && this.#hands.delete(hand)) {
        hand.helper.stop();
        this.#vacancies += Number(this.failure === undefined);
      }
      this.failure ??= error instanceof Error ? error.message : String(error);
    }
    return solve(jobs, this.#staffing.platform ?? {});
  }

  #freeHand(): Hand | undefined {
    const [idlest] = [...this.#hands].sort((a, b) => a.batches - b.batches);
    if (this.#vacancies > 0 && this.#staffing.startHelper && (idlest?.batches ?? Infinity) > 1) {
      this.#vacancies--;
      const hand = { helper: this.#staffing.startHelper(), batches: 0 };
      this.#hands.add(hand);
      return hand;
    }
    return idlest && idlest.batches < BATCHES_A_HELPER ? idlest : undefined;
  }
}
