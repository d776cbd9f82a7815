//! Gathers the jumps to a label, and makes phis only for the values in which they differ.

use super::frame::{Copied, Frame, HOT};
use super::{Emitter, Reducers};
use crate::ir::{
    Args, Decorations, Flags, Globals, Inst, Label, Loc, Name, Op, Operands, Status, Value,
};
use smallvec::SmallVec;

/// How many of the phis before it each phi is compared with.
const TWIN_WINDOW: usize = 16;

/// A table of what reaches a label.
#[derive(Default)]
pub struct Join {
    /// The source's phis, and then the slots of the variables that may need one.
    columns: Vec<Value>,
    /// A row for each jump.
    cells: Vec<Value>,
    /// Whether those follow a row of the values on entry, as they do at the start of an arm.
    has_entry: bool,
    pub jumps: SmallVec<[Value; 4]>,
}

impl Join {
    fn column(&self, index: usize) -> impl Iterator<Item = Value> + Clone {
        let cells = self.cells.iter().copied();
        cells.skip(index).step_by(self.columns.len())
    }

    /// The one value that a column has, undefined ones and `phi` aside.
    fn only_value(&self, globals: &Globals, index: usize, phi: Value) -> Option<Value> {
        let others = self
            .column(index)
            .filter(|&own| own != phi && own.is_some());
        let mut defined = others.clone().filter(|&value| !globals.is_undef(value));
        match defined.next() {
            Some(first) => defined.all(|value| value == first).then_some(first),
            None => Some(others.clone().next().unwrap_or_default()),
        }
    }
}

/// A stack, whose joins keep their memory for the next use.
#[derive(Default)]
pub struct Joins {
    open: Vec<Join>,
    spare: Vec<Join>,
}

impl Joins {
    pub fn pop(&mut self) -> Join {
        self.open.pop().expect("a join is open")
    }

    fn recycle(&mut self, mut join: Join) {
        join.columns.clear();
        join.cells.clear();
        join.jumps.clear();
        self.spare.push(join);
    }
}

impl<'a> Emitter<'a, '_> {
    /// Starts to gather the jumps to `label`, which belongs to the construct that ends at `exit`.
    pub(super) fn open_join(&mut self, frame: &mut Frame, label: Label, exit: Label) {
        frame.joins[label] = self.open_join_like(frame, label, exit, label != exit);
        if label != exit {
            self.add_row(frame, &entry_values(frame, label), frame.joins[label]);
        }
    }

    /// Like `open_join`, but the jumps to `label` do not find it. Returns its position.
    pub(super) fn open_join_like(
        &mut self,
        frame: &Frame,
        label: Label,
        exit: Label,
        has_entry: bool,
    ) -> usize {
        let mut join = self.joins.spare.pop().unwrap_or_else(|| Join {
            columns: Vec::with_capacity(16),
            cells: Vec::with_capacity(32),
            ..Join::default()
        });
        join.has_entry = has_entry;
        join.columns.extend_from_slice(frame.phis(label));
        let variables = frame.survey.needing_phis(exit, has_entry);
        join.columns
            .extend(variables.filter_map(|variable| frame.slot(variable)));
        self.joins.open.push(join);
        self.joins.open.len() - 1
    }

    pub(super) fn jump(&mut self, frame: &Frame, jump: Value, join: usize) {
        self.touches += usize::from(frame.func.status_of(jump) == Status::Edited);
        self.jump_with(frame, frame.func.args(jump), join);
    }

    /// Places a jump. It gets its label and operands when the join is closed.
    pub(super) fn jump_with(&mut self, frame: &Frame, args: &[Value], join: usize) {
        self.add_row(frame, args, join);
        let jump = self.b.jump(Label::BODY, &[]);
        self.joins.open[join].jumps.push(jump);
    }

    fn add_row(&mut self, frame: &Frame, args: &[Value], position: usize) {
        let join = &mut self.joins.open[position];
        for &arg in args {
            let Copied { value, heat } = frame.operand(arg);
            let known = self.knowledge.on_edge(&mut self.b, value);
            if known != value {
                self.changed |= Reducers::CONDITIONS;
            }
            self.touches += usize::from(heat > 0 || known != value);
            join.cells.push(known);
        }
        let slots = join.columns[args.len()..].iter();
        join.cells
            .extend(slots.map(|&slot| self.promoter.get(slot)));
    }

    /// Gives the phis of a label these values of the source, with no jump between.
    pub(super) fn bind_phis(&mut self, frame: &mut Frame, label: Label, args: &[Value]) {
        let values: Args = args.iter().map(|&arg| frame.operand(arg).value).collect();
        for (index, &value) in values.iter().enumerate() {
            self.note(Reducers::SIMPLIFY);
            self.assign(frame, frame.phis(label)[index], value);
        }
    }

    fn assign(&mut self, frame: &mut Frame, column: Value, value: Value) {
        match column.is_local() {
            true => self.replace(frame, column, value),
            false => self.promoter.set(column, value),
        }
    }

    /// Goes on from a join whose one jump is the last instruction so far, and removes that.
    pub(super) fn fall_through(&mut self, frame: &mut Frame, join: Join) {
        self.b.unplace();
        let row = join.columns.iter().zip(&join.cells);
        for (&phi, &value) in row.filter(|(phi, _)| phi.is_local()) {
            self.replace(frame, phi, value);
        }
        self.joins.recycle(join);
    }

    /// Goes on at `label`, where the values older than `time` are in scope.
    pub(super) fn arrive(&mut self, frame: &mut Frame, join: Join, label: Label, time: usize) {
        let mut kept = SmallVec::<[usize; 16]>::new();
        for (index, &column) in join.columns.iter().enumerate() {
            let only = join.only_value(self.b.globals, index, Value::NONE);
            if let Some(value) = only.filter(|value| !value.is_local() || value.is_older_than(time))
            {
                self.note(Reducers::SIMPLIFY);
                self.assign(frame, column, value);
                continue;
            }
            let phi = self.phi_for(frame, column);
            match self.twin(&join, &kept, label, index, &phi) {
                Some(twin) => {
                    self.note(Reducers::SIMPLIFY);
                    self.assign(frame, column, twin);
                }
                None => {
                    let entry = join.has_entry.then(|| join.cells[index]);
                    self.add_phi(frame, label, column, phi, entry);
                    kept.push(index);
                }
            }
        }
        self.connect(&join, label, &kept);
        for &slot in join.columns.iter().filter(|column| !column.is_local()) {
            self.promoter.describe(&mut self.b, slot);
        }
        self.joins.recycle(join);
    }

    /// Makes a phi for each column at the start of a loop, before the back edge is known.
    pub(super) fn start_loop(&mut self, frame: &mut Frame, body: Label) {
        let join = self.joins.pop();
        for (&column, &entry) in join.columns.iter().zip(&join.cells) {
            let phi = self.phi_for(frame, column);
            self.add_phi(frame, body, column, phi, Some(entry));
        }
        self.joins.open.push(join);
    }

    /// Removes those of them that the back edge shows to choose nothing.
    pub(super) fn end_loop(&mut self, body: Label, time: usize) {
        let (join, mut kept) = (self.joins.pop(), SmallVec::<[usize; 16]>::new());
        let phis = std::mem::take(&mut self.b.func[body].phis);
        for (index, &phi) in phis.iter().enumerate() {
            let inst = self.b.func[phi];
            let only = join.only_value(self.b.globals, index, phi);
            let same = (only.map(|value| value.some().unwrap_or(inst.args[0])))
                .filter(|value| !value.is_local() || value.is_older_than(time))
                .or_else(|| self.twin(&join, &kept, body, index, &inst));
            // There is no place here for the copy that would have to carry `NonUniform`.
            match same.filter(|_| !inst.flags.contains(Flags::NON_UNIFORM)) {
                Some(same) => {
                    self.b.func.replace(phi, same);
                    self.note(Reducers::SIMPLIFY);
                    self.leaves_work = true;
                }
                None => {
                    self.b.func[body].phis.push(phi);
                    kept.push(index);
                }
            }
        }
        self.leaves_work |= join.jumps.is_empty();
        self.connect(&join, body, &kept);
        self.joins.recycle(join);
    }

    fn phi_for(&self, frame: &Frame, column: Value) -> Inst {
        if !column.is_local() {
            return self.promoter.phi(self.b.globals, column);
        }
        let mut phi = *frame.inst(column);
        if phi.op.is_call() {
            (phi.op, phi.loc, phi.name, phi.decorations) =
                (Op::Phi, Loc::NONE, Name::NONE, Decorations::NONE);
        }
        phi.args = Operands::NONE;
        phi
    }

    fn add_phi(
        &mut self,
        frame: &mut Frame,
        label: Label,
        column: Value,
        mut phi: Inst,
        entry: Option<Value>,
    ) {
        if let Some(entry) = entry {
            phi.args =
                Operands::new([entry.some().unwrap_or_else(|| self.b.globals.undef(phi.ty))]);
        }
        let value = self.b.func.add_phi(label, phi);
        if !column.is_local() {
            self.touches += 1;
            return self.promoter.set(column, value);
        }
        let is_new =
            frame.func.get(column).is_none() || frame.func.status_of(column) == Status::Edited;
        frame.copies[column] = Copied::new(value, if is_new { HOT } else { 0 });
    }

    /// An earlier phi at `label` that has the same values. `kept` has the column of each.
    fn twin(
        &self,
        join: &Join,
        kept: &[usize],
        label: Label,
        index: usize,
        phi: &Inst,
    ) -> Option<Value> {
        let earlier = kept.iter().zip(&self.b.func[label].phis).rev();
        let is_twin = |&(&column, &twin): &(&usize, &Value)| {
            join.cells[column] == join.cells[index]
                && (self.b.func[twin].ty, self.b.func[twin].flags) == (phi.ty, phi.flags)
                && join.column(column).eq(join.column(index))
        };
        Some(*earlier.take(TWIN_WINDOW).find(is_twin)?.1)
    }

    /// Gives the jumps their label, and an operand for each of the columns that have a phi.
    fn connect(&mut self, join: &Join, label: Label, kept: &[usize]) {
        for (&jump, row) in join.jumps.iter().zip(usize::from(join.has_entry)..) {
            let cells = &join.cells[row * join.columns.len()..];
            let mut args = Args::from_iter(kept.iter().map(|&index| cells[index]));
            for (arg, &phi) in args.iter_mut().zip(&self.b.func[label].phis) {
                if arg.is_none() {
                    *arg = self.b.globals.undef(self.b.func[phi].ty);
                }
            }
            self.b.func[jump].label = label;
            self.b.func.set_args(jump, &args);
        }
    }
}

/// The operands of the phis at the start of an arm.
pub fn entry_values(frame: &Frame, arm: Label) -> Args {
    let phis = frame.phis(arm).iter();
    phis.map(|&phi| frame.func[phi].args[0]).collect()
}
