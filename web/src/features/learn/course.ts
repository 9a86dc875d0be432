// The student's answers and marks, which the lesson's page and the dock both show. It knows nothing of React.
import type { Bench, Exhibit, Lesson, Part, Work } from "../../../../protocols/lessons/lesson";
import { describeError } from "../../ui/format";
import { NoticeBoard } from "../../ui/notice-board";
import { Store } from "../../ui/store";
import { mark, type Answer, type Mark } from "./marking";
import type { Progress } from "./progress";

export interface Stop {
  lesson: Lesson;
  part: Part;
}

export interface Attempt {
  answer: Answer;
  mark: Mark | null;
  isChecking: boolean;
  /** Why the engine could not be asked. */
  failure: string | null;
}

interface State {
  attempts: Record<string, Attempt>;
  /** The part whose exhibit each room was last given. */
  lent: Partial<Record<Exhibit["room"], Part>>;
}

export interface Rooms {
  open(exhibit: Exhibit): Promise<void>;
  work: Work;
}

export const UNTRIED: Attempt = { answer: [], mark: null, isChecking: false, failure: null };

export const keyOf = ({ lesson, part }: Stop): string => `${lesson.id}/${part.id}`;

export class Course extends Store<State> {
  readonly board = new NoticeBoard();

  constructor(
    readonly bench: Bench,
    private readonly rooms: Rooms,
    readonly progress: Progress,
  ) {
    super({ attempts: {}, lent: {} });
  }

  answer(stop: Stop, answer: Answer): void {
    this.#change(stop, { ...UNTRIED, answer });
  }

  /** It never rejects, and neither does `check`. */
  async open(stop: Stop): Promise<void> {
    const { part } = stop;
    if (part.question.kind === "task") this.#change(stop, UNTRIED);
    try {
      await this.rooms.open(part.exhibit);
      this.#lend(part);
    } catch (error) {
      this.#change(stop, { failure: `The example could not be opened. ${describeError(error)}` });
    }
  }

  /** After a reload. Cost and the Workshop still have the student's work, and the other rooms have lost theirs. */
  async resume(stop: Stop): Promise<void> {
    const { room } = stop.part.exhibit;
    if (room === "cost" || room === "workshop") this.#lend(stop.part);
    else await this.open(stop);
  }

  async check(stop: Stop): Promise<void> {
    const key = keyOf(stop);
    if (this.state.attempts[key]?.isChecking) return;
    const asked = this.#change(stop, { mark: null, failure: null, isChecking: true });
    const outcome = await mark(stop.part.question, asked.answer, this.bench, this.rooms.work).then(
      (given): Partial<Attempt> => ({ mark: given }),
      (error): Partial<Attempt> => ({ failure: `This could not be checked. ${describeError(error)}` }),
    );
    // The answer may have been changed meanwhile.
    if (this.state.attempts[key] !== asked) return;
    this.#change(stop, { ...outcome, isChecking: false });
    if (outcome.mark?.isRight) this.progress.solve(key);
  }

  forget(): void {
    const { solved } = this.progress.getState();
    this.progress.forget();
    this.update({ attempts: {} });
    this.board.say("note", "Your progress was cleared.", () => this.progress.solve(...solved));
  }

  #lend(part: Part): void {
    this.update({ lent: { ...this.state.lent, [part.exhibit.room]: part } });
  }

  #change(stop: Stop, change: Partial<Attempt>): Attempt {
    const key = keyOf(stop);
    const attempt = { ...(this.state.attempts[key] ?? UNTRIED), ...change };
    this.update({ attempts: { ...this.state.attempts, [key]: attempt } });
    return attempt;
  }
}
