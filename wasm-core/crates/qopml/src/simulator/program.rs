//! A process as a flat list of steps, with only the subprocesses that a version runs.

use crate::model::{Action, Condition, Expression, Process, Selection, Statement, Symbol};
use std::collections::HashSet;

pub struct Step<'m> {
    /// None is a jump that takes no turn.
    pub statement: Option<&'m Statement>,
    /// Where a jump leads, or a condition that does not hold.
    pub target: usize,
    /// Whether a server waits here for its next job: the first receive of an endless loop.
    pub is_resting_place: bool,
}

pub struct Program<'m> {
    pub process: &'m Process,
    pub steps: Vec<Step<'m>>,
    pub variables: HashSet<Symbol>,
    /// Statements that were looked at, skipped ones too.
    pub effort: usize,
}

struct Compiler<'m> {
    program: Program<'m>,
    subprocesses: &'m Selection,
    /// For each open loop, its start and the breaks in it.
    loops: Vec<(usize, Vec<usize>)>,
    is_atop_endless_loop: bool,
}

pub fn compile<'m>(process: &'m Process, subprocesses: &'m Selection) -> Program<'m> {
    let program = Program { process, steps: Vec::new(), variables: HashSet::new(), effort: 1 };
    let mut compiler = Compiler { program, subprocesses, loops: Vec::new(), is_atop_endless_loop: false };
    compiler.block(&process.body);
    compiler.program
}

fn is_always_true(condition: &Condition) -> bool {
    matches!(condition, Condition { left: Expression::Truth(true), right: Expression::Truth(true), wants_equal: true })
}

impl<'m> Compiler<'m> {
    fn push(&mut self, statement: Option<&'m Statement>, target: usize) -> usize {
        self.program.steps.push(Step { statement, target, is_resting_place: false });
        self.program.steps.len() - 1
    }

    fn aim_here(&mut self, step: usize) {
        self.program.steps[step].target = self.program.steps.len();
    }

    fn block(&mut self, statements: &'m [Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'m Statement) {
        self.note_variables(&statement.action);
        if let Action::Subprocess { name, body } = &statement.action {
            if self.subprocesses.includes(name.symbol) {
                self.block(body);
            }
            return;
        }
        let step = self.push(Some(statement), self.loops.last().map_or(0, |(start, _)| *start));
        match &statement.action {
            Action::If { then, otherwise, .. } => {
                self.block(then);
                let jump = self.push(None, 0);
                self.aim_here(step);
                self.block(otherwise);
                self.aim_here(jump);
            }
            Action::While { condition, body } => {
                self.is_atop_endless_loop = is_always_true(condition);
                self.loops.push((step, vec![step]));
                self.block(body);
                self.push(None, step);
                self.is_atop_endless_loop = false;
                let exits = self.loops.pop().map(|(_, exits)| exits);
                exits.into_iter().flatten().for_each(|exit| self.aim_here(exit));
            }
            Action::Break => self.loops.last_mut().into_iter().for_each(|(_, exits)| exits.push(step)),
            Action::Send { .. } | Action::Receive(_) => {
                self.program.steps[step].is_resting_place = std::mem::take(&mut self.is_atop_endless_loop);
            }
            _ => {}
        }
    }

    fn note_variables(&mut self, action: &Action) {
        let Program { variables, effort, .. } = &mut self.program;
        *effort += 1;
        match action {
            Action::Assign(name, _) => variables.insert(name.symbol),
            Action::Receive(receive) => variables.insert(receive.variable.symbol),
            _ => false,
        };
        for expression in action.expressions() {
            expression.visit(&mut |part| {
                *effort += 1;
                if let Expression::Variable(name) | Expression::Element(name, _) = part {
                    variables.insert(name.symbol);
                }
            });
        }
    }
}
