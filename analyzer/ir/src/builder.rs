//! Builds a [`Body`], and computes its block order, loops, throwing blocks and live-in registers.

use crate::code::{BasicBlock, BlockId, Body, Handler, Instruction, Loop, Op, Register, Terminator};
use crate::span::Span;
use smallvec::SmallVec;

/// Blocks may be filled in any order, but not interleaved: [`start_block`](Self::start_block), emit,
/// [`terminate_block`](Self::terminate_block).
pub struct BodyBuilder {
    blocks: Vec<BasicBlock>,
    instructions: Vec<Instruction>,
    operands: Vec<Register>,
    /// `None` after a terminator, where emitted instructions are unreachable.
    current_block: Option<BlockId>,
    /// The handlers of the blocks that are started next.
    handlers: Vec<Handler>,
    parameter_count: u32,
    register_count: u32,
}

impl BodyBuilder {
    /// Starts in the entry block, with the arguments in the first `parameter_count` registers.
    pub fn new(parameter_count: u32) -> Self {
        let (blocks, instructions, operands) = Default::default();
        let mut builder = Self {
            blocks,
            instructions,
            operands,
            current_block: None,
            handlers: Vec::new(),
            parameter_count,
            register_count: parameter_count,
        };
        builder.current_block = Some(builder.new_block());
        builder
    }

    pub fn new_register(&mut self) -> Register {
        self.register_count += 1;
        Register(self.register_count - 1)
    }

    /// Creates a block whose terminator is `Throw` until another is set.
    pub fn new_block(&mut self) -> BlockId {
        let block = BasicBlock {
            instructions: 0..0,
            terminator: Terminator::Throw(None),
            handlers: Box::default(),
            always_throws: false,
            loop_info: None,
        };
        self.blocks.push(block);
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Makes `block` current. The previous block, if it has no terminator, falls through to it.
    pub fn start_block(&mut self, block: BlockId) {
        self.terminate_block(Terminator::Goto(block));
        let start = self.instructions.len() as u32;
        self.blocks[block.0 as usize].instructions = start..start;
        self.current_block = Some(block);
    }

    pub fn handlers(&self) -> &[Handler] {
        &self.handlers
    }

    /// Makes `handlers` cover the instructions that are emitted next.
    pub fn set_handlers(&mut self, handlers: Vec<Handler>) {
        if self.current_block.is_some() && handlers != self.handlers {
            let next = self.new_block();
            self.start_block(next);
        }
        self.handlers = handlers;
    }

    pub fn emit(&mut self, result: Option<Register>, op: Op, operands: &[Register], span: Span) {
        if self.current_block.is_some() {
            let start = self.operands.len() as u32;
            self.operands.extend_from_slice(operands);
            self.instructions.push(Instruction { op, result, operands: start..self.operands.len() as u32, span });
        }
    }

    pub fn terminate_block(&mut self, terminator: Terminator) {
        if let Some(current_block) = self.current_block.take() {
            let block = &mut self.blocks[current_block.0 as usize];
            block.instructions.end = self.instructions.len() as u32;
            if !block.instructions.is_empty() || matches!(terminator, Terminator::Throw(_)) {
                block.handlers = self.handlers.as_slice().into();
            }
            block.terminator = terminator;
        }
    }

    pub fn finish(mut self) -> Body {
        self.terminate_block(Terminator::Return(None));
        let mut body = Body {
            blocks: order_blocks(&self.blocks),
            instructions: self.instructions.into(),
            operands: self.operands.into(),
            parameter_count: self.parameter_count,
            register_count: self.register_count,
            live_in_registers: Box::default(),
        };
        mark_throwing_blocks(&mut body.blocks);
        if body.blocks.len() > 1 {
            body.live_in_registers = compute_live_in_registers(&body);
            mark_loops(&mut body);
        }
        body
    }
}

/// Reverse postorder, with the whole of each loop before the blocks that it exits to.
fn order_blocks(blocks: &[BasicBlock]) -> Box<[BasicBlock]> {
    let ordered = sort_in_reverse_postorder(blocks, |block| blocks[block].list_successors());
    let loops = find_natural_loops(&ordered);
    if loops.is_empty() {
        return ordered;
    }
    sort_in_reverse_postorder(&ordered, |block| {
        let mut successors = ordered[block].list_successors();
        if let Ok(loop_index) = loops.binary_search_by_key(&block, |members| members[0]) {
            let loop_successors = loops[loop_index].iter().flat_map(|&member| ordered[member].list_successors());
            successors.extend(
                loop_successors.filter(|target| loops[loop_index].binary_search(&(target.0 as usize)).is_err()),
            );
        }
        successors
    })
}

/// The blocks of each loop in ascending order, so the header is first. `blocks` are in reverse postorder.
fn find_natural_loops(blocks: &[BasicBlock]) -> Vec<Vec<usize>> {
    let edges = || {
        (0..blocks.len())
            .flat_map(|from| blocks[from].list_successors().into_iter().map(move |to| (to.0 as usize, from)))
    };
    let mut back_edges: Vec<(usize, usize)> = edges().filter(|(to, from)| to <= from).collect();
    if back_edges.is_empty() {
        return Vec::new();
    }
    let mut incoming: Vec<(usize, usize)> = edges().collect();
    incoming.sort_unstable();
    back_edges.sort_unstable();
    let mut last_loop = vec![usize::MAX; blocks.len()];
    let members = |edges_to_header: &[(usize, usize)]| {
        let header = edges_to_header[0].0;
        let (mut members, mut stack): (_, Vec<usize>) =
            (vec![header], edges_to_header.iter().map(|edge| edge.1).collect());
        while let Some(block) = stack.pop() {
            if block > header && std::mem::replace(&mut last_loop[block], header) != header {
                members.push(block);
                let first = incoming.partition_point(|edge| edge.0 < block);
                stack.extend(incoming[first..].iter().take_while(|edge| edge.0 == block).map(|edge| edge.1));
            }
        }
        members.sort_unstable();
        members
    };
    back_edges.chunk_by(|a, b| a.0 == b.0).map(members).collect()
}

fn sort_in_reverse_postorder(
    blocks: &[BasicBlock],
    successors: impl Fn(usize) -> SmallVec<BlockId, 4>,
) -> Box<[BasicBlock]> {
    let mut order = Vec::with_capacity(blocks.len());
    let mut visited = vec![false; blocks.len()];
    visited[0] = true;
    // Visiting successors in reverse keeps their order in the result.
    let mut stack = vec![(0, successors(0))];
    while let Some((block, unvisited)) = stack.last_mut() {
        match unvisited.pop().map(|target| target.0 as usize) {
            Some(target) if !std::mem::replace(&mut visited[target], true) => {
                stack.push((target, successors(target)));
            }
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    let mut new_ids = vec![BlockId(0); blocks.len()];
    for (new, &old) in order.iter().enumerate() {
        new_ids[old] = BlockId(new as u32);
    }
    let relocated = |&old: &usize| {
        let mut block = blocks[old].clone();
        block.terminator.remap_successors(|target| new_ids[target.0 as usize]);
        block.handlers.iter_mut().for_each(|handler| handler.target = new_ids[handler.target.0 as usize]);
        block
    };
    order.iter().map(relocated).collect()
}

fn mark_throwing_blocks(blocks: &mut [BasicBlock]) {
    // A loop header is visited after its back edges, which therefore count as not throwing.
    let mut always_throws = vec![false; blocks.len()];
    for (index, block) in blocks.iter_mut().enumerate().rev() {
        always_throws[index] = !matches!(block.terminator, Terminator::Return(_))
            && block.terminator.successors().iter().all(|to| always_throws[to.0 as usize]);
        block.always_throws = always_throws[index];
    }
    for handler in blocks.iter_mut().flat_map(|block| &mut block.handlers) {
        handler.always_throws = always_throws[handler.target.0 as usize];
    }
}

/// The registers that some block reads before it writes them.
fn compute_live_in_registers(body: &Body) -> Box<[Register]> {
    let mut defining_block = vec![usize::MAX; body.register_count as usize];
    let mut is_live_in = vec![false; body.register_count as usize];
    for (index, block) in body.blocks.iter().enumerate() {
        for instruction in body.block_instructions(block) {
            for operand in body.operands(instruction) {
                is_live_in[operand.0 as usize] |= defining_block[operand.0 as usize] != index;
            }
            if let Some(result) = instruction.result {
                defining_block[result.0 as usize] = index;
            }
        }
        if let Some(operand) = block.terminator.operand() {
            is_live_in[operand.0 as usize] |= defining_block[operand.0 as usize] != index;
        }
    }
    (0..body.register_count).filter(|&register| is_live_in[register as usize]).map(Register).collect()
}

fn mark_loops(body: &mut Body) {
    for members in find_natural_loops(&body.blocks) {
        let instructions = members.iter().flat_map(|&block| body.block_instructions(&body.blocks[block]));
        let mut assigned: Vec<Register> = instructions.filter_map(|instruction| instruction.result).collect();
        assigned.sort_unstable();
        assigned.dedup();
        assigned.retain(|register| body.live_in_registers.binary_search(register).is_ok());
        let last_block = BlockId(members[members.len() - 1] as u32);
        body.blocks[members[0]].loop_info = Some(Box::new(Loop { assigned_registers: assigned.into(), last_block }));
    }
}
