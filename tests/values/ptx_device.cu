// Instructions that need a GPU: special registers, warps and memory. A CPU cannot replay these.
#include "harness.h"

__device__ u64 cells[1 << 20];

// Eight bytes of global memory for this thread, which start with its first input.
template <class Value> __device__ Value *own_cell(const Inputs &in) {
  u64 *const cell = &cells[blockIdx.x * blockDim.x + threadIdx.x];
  *cell = sizeof(Value) == 4 ? in.u[0] : in.l[0];
  return reinterpret_cast<Value *>(cell);
}

// Passes a word to the next thread of the block.
__device__ u32 through_shared(u32 item) {
  __shared__ u32 words[block_size + 1];
  if (threadIdx.x == 0) words[0] = 0;
  u32 address, received;
  asm("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }" : "=r"(address) : "l"(words + threadIdx.x));
  asm volatile("st.shared.u32 [%0+4], %1;" ::"r"(address), "r"(item) : "memory");
  asm volatile("bar.sync 0;" ::: "memory");
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(received) : "r"(address) : "memory");
  return received;
}

void cases(Recorder &recorder) {
  STATEMENT("tid.x", u32, asm volatile("mov.u32 %0, %%tid.x;" : "=r"(out)))
  STATEMENT("tid.y", u32, asm volatile("mov.u32 %0, %%tid.y;" : "=r"(out)))
  STATEMENT("tid.z", u32, asm volatile("mov.u32 %0, %%tid.z;" : "=r"(out)))
  STATEMENT("ntid.x", u32, asm volatile("mov.u32 %0, %%ntid.x;" : "=r"(out)))
  STATEMENT("ntid.y", u32, asm volatile("mov.u32 %0, %%ntid.y;" : "=r"(out)))
  STATEMENT("ntid.z", u32, asm volatile("mov.u32 %0, %%ntid.z;" : "=r"(out)))
  STATEMENT("ctaid.x", u32, asm volatile("mov.u32 %0, %%ctaid.x;" : "=r"(out)))
  STATEMENT("ctaid.y", u32, asm volatile("mov.u32 %0, %%ctaid.y;" : "=r"(out)))
  STATEMENT("ctaid.z", u32, asm volatile("mov.u32 %0, %%ctaid.z;" : "=r"(out)))
  STATEMENT("nctaid.y", u32, asm volatile("mov.u32 %0, %%nctaid.y;" : "=r"(out)))
  STATEMENT("nctaid.z", u32, asm volatile("mov.u32 %0, %%nctaid.z;" : "=r"(out)))
  STATEMENT("laneid", u32, asm volatile("mov.u32 %0, %%laneid;" : "=r"(out)))
  STATEMENT("lanemask_eq", u32, asm volatile("mov.u32 %0, %%lanemask_eq;" : "=r"(out)))
  STATEMENT("lanemask_lt", u32, asm volatile("mov.u32 %0, %%lanemask_lt;" : "=r"(out)))
  STATEMENT("lanemask_le", u32, asm volatile("mov.u32 %0, %%lanemask_le;" : "=r"(out)))
  STATEMENT("lanemask_gt", u32, asm volatile("mov.u32 %0, %%lanemask_gt;" : "=r"(out)))
  STATEMENT("lanemask_ge", u32, asm volatile("mov.u32 %0, %%lanemask_ge;" : "=r"(out)))
  STATEMENT("WARP_SZ", u32, asm volatile("mov.u32 %0, WARP_SZ;" : "=r"(out)))
  STATEMENT("activemask", u32, asm volatile("bar.warp.sync -1; activemask.b32 %0;" : "=r"(out)))
  STATEMENT("shfl.sync.up", u32, asm volatile("{ .reg .pred p; shfl.sync.up.b32 %0|p, %2, %3, %4, -1; selp.u32 %1, 1, 0, p; }" : "=r"(out), "=r"(more) : "r"(in.u[0]), "r"(in.n[0]), "r"(in.u[1])))
  STATEMENT("shfl.sync.up/float", float, asm volatile("shfl.sync.up.b32 %0, %1, 3, 0x181f, 0xffffffff;" : "=f"(out) : "f"(in.f[0])))
  STATEMENT("shfl.sync.down", u32, asm volatile("{ .reg .pred p; shfl.sync.down.b32 %0|p, %2, %3, %4, -1; selp.u32 %1, 1, 0, p; }" : "=r"(out), "=r"(more) : "r"(in.u[0]), "r"(in.n[0]), "r"(in.u[1])))
  STATEMENT("shfl.sync.down/float", float, asm volatile("shfl.sync.down.b32 %0, %1, 3, 0x181f, 0xffffffff;" : "=f"(out) : "f"(in.f[0])))
  STATEMENT("shfl.sync.bfly", u32, asm volatile("{ .reg .pred p; shfl.sync.bfly.b32 %0|p, %2, %3, %4, -1; selp.u32 %1, 1, 0, p; }" : "=r"(out), "=r"(more) : "r"(in.u[0]), "r"(in.n[0]), "r"(in.u[1])))
  STATEMENT("shfl.sync.bfly/float", float, asm volatile("shfl.sync.bfly.b32 %0, %1, 3, 0x181f, 0xffffffff;" : "=f"(out) : "f"(in.f[0])))
  STATEMENT("shfl.sync.idx", u32, asm volatile("{ .reg .pred p; shfl.sync.idx.b32 %0|p, %2, %3, %4, -1; selp.u32 %1, 1, 0, p; }" : "=r"(out), "=r"(more) : "r"(in.u[0]), "r"(in.n[0]), "r"(in.u[1])))
  STATEMENT("shfl.sync.idx/float", float, asm volatile("shfl.sync.idx.b32 %0, %1, 3, 0x181f, 0xffffffff;" : "=f"(out) : "f"(in.f[0])))
  STATEMENT("vote.sync.all", u32, asm volatile("{ .reg .pred p, q; setp.eq.u32 p, %1, 5; vote.sync.all.pred q, !p, -1; selp.u32 %0, 1, 0, q; }" : "=r"(out) : "r"(in.n[0])))
  STATEMENT("vote.sync.any", u32, asm volatile("{ .reg .pred p, q; setp.eq.u32 p, %1, 5; vote.sync.any.pred q, p, -1; selp.u32 %0, 1, 0, q; }" : "=r"(out) : "r"(in.n[0])))
  STATEMENT("vote.sync.uni", u32, asm volatile("{ .reg .pred p, q; setp.eq.u32 p, %1, 5; vote.sync.uni.pred q, p, -1; selp.u32 %0, 1, 0, q; }" : "=r"(out) : "r"(in.n[0])))
  STATEMENT("vote.sync.ballot", u32, asm volatile("{ .reg .pred p; setp.lt.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }" : "=r"(out) : "r"(in.u[0])))
  STATEMENT("match.any.sync.b32", u32, asm("match.any.sync.b32 %0, %1, %2;" : "=r"(out) : "r"(in.n[0]), "n"(-1)))
  STATEMENT("match.any.sync.b64", u32, asm("match.any.sync.b64 %0, %1, %2;" : "=r"(out) : "l"(in.l[0]), "n"(-1)))
  STATEMENT("redux.sync.add.u32", u32, asm("redux.sync.add.u32 %0, %1, %2;" : "=r"(out) : "r"(in.u[0]), "n"(-1)))
  STATEMENT("redux.sync.add.s32", u32, asm("redux.sync.add.s32 %0, %1, %2;" : "=r"(out) : "r"(in.u[0]), "n"(-1)))
  STATEMENT("redux.sync.min.u32", u32, asm("redux.sync.min.u32 %0, %1, %2;" : "=r"(out) : "r"(in.u[0]), "n"(-1)))
  STATEMENT("redux.sync.min.s32", u32, asm("redux.sync.min.s32 %0, %1, %2;" : "=r"(out) : "r"(in.u[0]), "n"(-1)))
  STATEMENT("redux.sync.max.u32", u32, asm("redux.sync.max.u32 %0, %1, %2;" : "=r"(out) : "r"(in.u[0]), "n"(-1)))
  STATEMENT("redux.sync.max.s32", u32, asm("redux.sync.max.s32 %0, %1, %2;" : "=r"(out) : "r"(in.u[0]), "n"(-1)))
  STATEMENT("redux.sync.and.b32", u32, asm("redux.sync.and.b32 %0, %1, %2;" : "=r"(out) : "r"(in.u[0]), "n"(-1)))
  STATEMENT("redux.sync.or.b32", u32, asm("redux.sync.or.b32 %0, %1, %2;" : "=r"(out) : "r"(in.u[0]), "n"(-1)))
  STATEMENT("redux.sync.xor.b32", u32, asm("redux.sync.xor.b32 %0, %1, %2;" : "=r"(out) : "r"(in.u[0]), "n"(-1)))
  STATEMENT("ld.v2.u32", u32, asm volatile("ld.v2.u32 {%0, %1}, [%2+8];" : "=r"(out), "=r"(more) : "l"(in.l)))
  STATEMENT("ld.global.v2.u32", u32, asm volatile("ld.global.v2.u32 {%0, %1}, [%2+8];" : "=r"(out), "=r"(more) : "l"(in.l)))
  STATEMENT("ld.global.nc.v2.u32", u32, asm volatile("ld.global.nc.v2.u32 {%0, %1}, [%2+8];" : "=r"(out), "=r"(more) : "l"(in.l)))
  STATEMENT("ld.global.cg.v2.u32", u32, asm volatile("ld.global.cg.v2.u32 {%0, %1}, [%2+8];" : "=r"(out), "=r"(more) : "l"(in.l)))
  STATEMENT("ld.global.cs.v2.u32", u32, asm volatile("ld.global.cs.v2.u32 {%0, %1}, [%2+8];" : "=r"(out), "=r"(more) : "l"(in.l)))
  STATEMENT("ld.global.cv.v2.u32", u32, asm volatile("ld.global.cv.v2.u32 {%0, %1}, [%2+8];" : "=r"(out), "=r"(more) : "l"(in.l)))
  STATEMENT("ld.volatile.global.v2.u32", u32, asm volatile("ld.volatile.global.v2.u32 {%0, %1}, [%2+8];" : "=r"(out), "=r"(more) : "l"(in.l)))
  STATEMENT("ld.relaxed.gpu.v2.u32", u32, asm volatile("ld.relaxed.gpu.v2.u32 {%0, %1}, [%2+8];" : "=r"(out), "=r"(more) : "l"(in.l)))
  STATEMENT("ld.acquire.sys.global.v2.u32", u32, asm volatile("ld.acquire.sys.global.v2.u32 {%0, %1}, [%2+8];" : "=r"(out), "=r"(more) : "l"(in.l)))
  STATEMENT("ld.global.nc.L1::no_allocate.L2::128B.v2.u32", u32, asm volatile("ld.global.nc.L1::no_allocate.L2::128B.v2.u32 {%0, %1}, [%2+8];" : "=r"(out), "=r"(more) : "l"(in.l)))
  STATEMENT("ld.s8", u32, asm volatile("ld.global.s8 %0, [%1];" : "=r"(out) : "l"(in.l)))
  STATEMENT("ld.u8", u32, asm volatile("ld.global.u8 %0, [%1];" : "=r"(out) : "l"(in.l)))
  STATEMENT("ld.s16", u32, asm volatile("ld.global.s16 %0, [%1];" : "=r"(out) : "l"(in.l)))
  STATEMENT("ld.u16", u32, asm volatile("ld.global.u16 %0, [%1];" : "=r"(out) : "l"(in.l)))
  STATEMENT("ld.u32", u32, asm volatile("ld.global.u32 %0, [%1];" : "=r"(out) : "l"(in.l)))
  STATEMENT("ld.u64", u64, asm volatile("ld.global.u64 %0, [%1];" : "=l"(out) : "l"(in.l)))
  STATEMENT("ld.f32", float, asm volatile("ld.global.f32 %0, [%1];" : "=f"(out) : "l"(in.l)))
  STATEMENT("ld.f64", double, asm volatile("ld.global.f64 %0, [%1];" : "=d"(out) : "l"(in.l)))
  RUN("st", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("st.v2.u16 [%0+4], {%1, %2};" :: "l"(cell), "h"(in.s[0]), "h"(in.s[1]) : "memory"); return both(out, *cell);)
  RUN("st.global.cg", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("st.global.cg.v2.u16 [%0+4], {%1, %2};" :: "l"(cell), "h"(in.s[0]), "h"(in.s[1]) : "memory"); return both(out, *cell);)
  RUN("st.global.cs", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("st.global.cs.v2.u16 [%0+4], {%1, %2};" :: "l"(cell), "h"(in.s[0]), "h"(in.s[1]) : "memory"); return both(out, *cell);)
  RUN("st.global.wt", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("st.global.wt.v2.u16 [%0+4], {%1, %2};" :: "l"(cell), "h"(in.s[0]), "h"(in.s[1]) : "memory"); return both(out, *cell);)
  RUN("st.volatile.global", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("st.volatile.global.v2.u16 [%0+4], {%1, %2};" :: "l"(cell), "h"(in.s[0]), "h"(in.s[1]) : "memory"); return both(out, *cell);)
  RUN("st.release.sys.global", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("st.release.sys.global.v2.u16 [%0+4], {%1, %2};" :: "l"(cell), "h"(in.s[0]), "h"(in.s[1]) : "memory"); return both(out, *cell);)
  RUN("st.relaxed.cta", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("st.relaxed.cta.v2.u16 [%0+4], {%1, %2};" :: "l"(cell), "h"(in.s[0]), "h"(in.s[1]) : "memory"); return both(out, *cell);)
  RUN("atom.add.u32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.add.u32 %0, [%1], %2;" : "=r"(out) : "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("red.add.u32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("red.global.add.u32 [%0], %1;" :: "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("atom.add.s32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.add.s32 %0, [%1], %2;" : "=r"(out) : "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("atom.add.u64", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("atom.acq_rel.sys.global.add.u64 %0, [%1], %2;" : "=l"(out) : "l"(cell), "l"(in.l[1]) : "memory"); return both(out, *cell);)
  RUN("atom.add.f32", float *const cell = own_cell<float>(in); float out{}; asm volatile("atom.acq_rel.sys.global.add.f32 %0, [%1], %2;" : "=f"(out) : "l"(cell), "f"(in.f[1]) : "memory"); return both(out, *cell);)
  RUN("atom.add.f64", double *const cell = own_cell<double>(in); double out{}; asm volatile("atom.acq_rel.sys.global.add.f64 %0, [%1], %2;" : "=d"(out) : "l"(cell), "d"(in.d[1]) : "memory"); return both(out, *cell);)
  RUN("atom.min.u32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.min.u32 %0, [%1], %2;" : "=r"(out) : "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("red.min.u32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("red.global.min.u32 [%0], %1;" :: "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("atom.min.s32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.min.s32 %0, [%1], %2;" : "=r"(out) : "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("atom.min.u64", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("atom.acq_rel.sys.global.min.u64 %0, [%1], %2;" : "=l"(out) : "l"(cell), "l"(in.l[1]) : "memory"); return both(out, *cell);)
  RUN("atom.min.s64", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("atom.acq_rel.sys.global.min.s64 %0, [%1], %2;" : "=l"(out) : "l"(cell), "l"(in.l[1]) : "memory"); return both(out, *cell);)
  RUN("atom.max.u32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.max.u32 %0, [%1], %2;" : "=r"(out) : "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("red.max.u32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("red.global.max.u32 [%0], %1;" :: "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("atom.max.s32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.max.s32 %0, [%1], %2;" : "=r"(out) : "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("atom.max.u64", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("atom.acq_rel.sys.global.max.u64 %0, [%1], %2;" : "=l"(out) : "l"(cell), "l"(in.l[1]) : "memory"); return both(out, *cell);)
  RUN("atom.max.s64", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("atom.acq_rel.sys.global.max.s64 %0, [%1], %2;" : "=l"(out) : "l"(cell), "l"(in.l[1]) : "memory"); return both(out, *cell);)
  RUN("atom.inc.u32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.inc.u32 %0, [%1], %2;" : "=r"(out) : "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("red.inc.u32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("red.global.inc.u32 [%0], %1;" :: "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("atom.dec.u32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.dec.u32 %0, [%1], %2;" : "=r"(out) : "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("red.dec.u32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("red.global.dec.u32 [%0], %1;" :: "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("atom.and.b32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.and.b32 %0, [%1], %2;" : "=r"(out) : "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("red.and.b32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("red.global.and.b32 [%0], %1;" :: "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("atom.and.b64", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("atom.acq_rel.sys.global.and.b64 %0, [%1], %2;" : "=l"(out) : "l"(cell), "l"(in.l[1]) : "memory"); return both(out, *cell);)
  RUN("atom.or.b32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.or.b32 %0, [%1], %2;" : "=r"(out) : "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("red.or.b32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("red.global.or.b32 [%0], %1;" :: "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("atom.or.b64", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("atom.acq_rel.sys.global.or.b64 %0, [%1], %2;" : "=l"(out) : "l"(cell), "l"(in.l[1]) : "memory"); return both(out, *cell);)
  RUN("atom.xor.b32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.xor.b32 %0, [%1], %2;" : "=r"(out) : "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("red.xor.b32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("red.global.xor.b32 [%0], %1;" :: "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("atom.xor.b64", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("atom.acq_rel.sys.global.xor.b64 %0, [%1], %2;" : "=l"(out) : "l"(cell), "l"(in.l[1]) : "memory"); return both(out, *cell);)
  RUN("atom.exch.b32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.exch.b32 %0, [%1], %2;" : "=r"(out) : "l"(cell), "r"(in.u[1]) : "memory"); return both(out, *cell);)
  RUN("atom.exch.b64", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("atom.acq_rel.sys.global.exch.b64 %0, [%1], %2;" : "=l"(out) : "l"(cell), "l"(in.l[1]) : "memory"); return both(out, *cell);)
  RUN("atom.cas.b32", u32 *const cell = own_cell<u32>(in); u32 out{}; asm volatile("atom.acq_rel.sys.global.cas.b32 %0, [%1], %2, %3;" : "=r"(out) : "l"(cell), "r"(in.u[1]), "r"(in.u[2]) : "memory"); return both(out, *cell);)
  RUN("atom.cas.b64", u64 *const cell = own_cell<u64>(in); u64 out{}; asm volatile("atom.acq_rel.sys.global.cas.b64 %0, [%1], %2, %3;" : "=l"(out) : "l"(cell), "l"(in.l[1]), "l"(in.l[2]) : "memory"); return both(out, *cell);)
  RUN("shared", return through_shared(in.u[0]);)
  STATEMENT("fences", u32, asm volatile("membar.cta; membar.gl; membar.sys; fence.sc.gpu; fence.acq_rel.cta; prefetch.global.L2 [%1]; nanosleep.u32 1; ld.u32 %0, [%1];" : "=r"(out) : "l"(in.u)))
}
