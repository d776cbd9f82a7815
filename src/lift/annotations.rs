//! Gathers names and decorations by id, and puts them on the instructions that they describe.

use super::symbols::{Note, Symbols};
use crate::error::{Result, bail, ensure};
use crate::ir::{Annotation, Args, Flags, Globals, Inst, Name, Op, Value};
use crate::spv::{Instruction, Operand, decode, leading_string};
use smallvec::SmallVec;
use std::iter::successors;

/// Decoration groups multiply, so a small file could ask for any number.
const MAX_NOTES: usize = 1 << 24;

impl Symbols<'_> {
    /// Files a naming or decorating instruction under its targets.
    pub fn note(&mut self, index: usize) -> Result {
        let source = self.binary.instruction(index);
        // The common ones are decoded when they are applied.
        let is_common = matches!(
            source.op,
            Op::Name | Op::MemberName | Op::Decorate | Op::MemberDecorate
        );
        if !is_common || source.operands.len() < 2 {
            decode(source.op, source.operands, |operand| match operand {
                Operand::Id(id) => self.get(id).map(drop),
                _ => Ok(()),
            })?;
        }
        match (source.op, source.operands) {
            (Op::GroupDecorate, [group, targets @ ..]) => targets
                .iter()
                .try_for_each(|&target| self.apply_group(*group, target, None)),
            (Op::GroupMemberDecorate, [group, targets @ ..]) => targets
                .chunks_exact(2)
                .try_for_each(|pair| self.apply_group(*group, pair[0], Some(pair[1]))),
            (_, [target, ..]) => self.add_note(*target, index as u32, None),
            _ => Ok(()),
        }
    }

    fn apply_group(&mut self, group: u32, target: u32, member: Option<u32>) -> Result {
        let is_group = self.definition(group)?.op == Op::DecorationGroup;
        ensure!(is_group, "id %{group} is no decoration group");
        for note in self.notes_of(group)? {
            if self.binary.op(note.instruction as usize) != Op::Name {
                self.add_note(target, note.instruction, member)?;
            }
        }
        Ok(())
    }

    fn add_note(&mut self, target: u32, instruction: u32, member: Option<u32>) -> Result {
        let count = self.notes.len();
        if count == MAX_NOTES {
            bail!(Limit, "there are more than {MAX_NOTES} decorations");
        }
        let previous = std::mem::replace(&mut self.get(target)?.notes, count as u32 + 1);
        self.notes.push(Note {
            instruction,
            member,
            previous,
        });
        Ok(())
    }

    fn notes_of(&mut self, id: u32) -> Result<SmallVec<[Note; 8]>> {
        let last = self.get(id)?.notes;
        let note = |number: u32| Some(self.notes[number.checked_sub(1)? as usize]);
        let mut notes = SmallVec::from_iter(successors(note(last), |later| note(later.previous)));
        notes.reverse();
        Ok(notes)
    }

    /// Gives `inst` the name, flags and decorations of `id`.
    #[inline]
    pub fn annotate(&mut self, globals: &mut Globals, id: u32, inst: &mut Inst) -> Result {
        match self.get(id)?.notes {
            0 => Ok(()),
            _ => self.apply_notes(globals, id, inst),
        }
    }

    #[inline(never)]
    fn apply_notes(&mut self, globals: &mut Globals, id: u32, inst: &mut Inst) -> Result {
        let last = self.get(id)?.notes as usize;
        let note = self.notes[last - 1];
        let source = self.binary.instruction(note.instruction as usize);
        if note.previous == 0 && source.op == Op::Name {
            inst.name = name(globals, source)?;
            return Ok(());
        }
        let mut annotations: SmallVec<[Annotation; 8]> = SmallVec::new();
        let mut has_group = false;
        for note in self.notes_of(id)? {
            let source = self.binary.instruction(note.instruction as usize);
            let flag = flag_for(source).filter(|_| note.member.is_none());
            if source.op == Op::Name {
                inst.name = name(globals, source)?;
            } else if let Some(flag) = flag {
                inst.flags |= flag;
            } else {
                let annotation = self
                    .annotation(globals, source, note.member)
                    .map_err(|error| self.binary.blame(note.instruction as usize, error))?;
                let flags = annotation.memory_flags();
                globals.target.has_volatile |= flags.contains(Flags::VOLATILE);
                globals.target.has_coherent |= flags.contains(Flags::COHERENT);
                match annotation.member() {
                    Some(member) => ensure!(
                        inst.op == Op::TypeStruct
                            && (member as usize) < globals.args_of(inst).len(),
                        "member {member} is named or decorated, but does not exist"
                    ),
                    None => inst.flags |= flags,
                }
                // A group may repeat a decoration, which on its own may not be repeated.
                has_group |= source.operands[0] != id;
                if !has_group || !annotations.contains(&annotation) {
                    annotations.push(annotation);
                }
            }
        }
        inst.decorations = globals.intern_decorations(&annotations);
        Ok(())
    }

    fn annotation(
        &mut self,
        globals: &mut Globals,
        source: Instruction,
        member: Option<u32>,
    ) -> Result<Annotation> {
        let (mut op, mut args) = (source.op, Args::new());
        if let Some(member) = member {
            args.push(Value::literal(member));
            op = match op {
                Op::Decorate => Op::MemberDecorate,
                Op::DecorateString => Op::MemberDecorateString,
                _ => bail!(Unsupported, "a group applies {op:?} to a member"),
            };
        }
        let mut is_target = true;
        decode(source.op, source.operands, |operand| {
            if !std::mem::take(&mut is_target) {
                args.push(match operand {
                    Operand::Id(id) => self.forward(globals, id)?,
                    Operand::Literal(word) => globals.word(word),
                    Operand::String(words) => globals.add_text(words),
                });
            }
            Ok(())
        })?;
        Ok(Annotation { op, args })
    }
}

fn name(globals: &mut Globals, source: Instruction) -> Result<Name> {
    let (id, words) = (source.operands[0], &source.operands[1..]);
    let fills = leading_string(words).is_some_and(|string| string.len() == words.len());
    ensure!(fills, "the name of %{id} does not fill its instruction");
    Ok(globals.add_name(words))
}

/// The flag that stands in for a decoration.
fn flag_for(source: Instruction) -> Option<Flags> {
    let (Op::Decorate, &[_, number]) = (source.op, source.operands) else {
        return None;
    };
    let mut flags = Flags::DECORATIONS.into_iter();
    flags.find_map(|(flag, decoration)| (decoration as u32 == number).then_some(flag))
}
