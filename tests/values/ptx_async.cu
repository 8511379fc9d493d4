// cp.async, cache policies, named barriers, mbarrier, and special registers whose values vary. A CPU cannot replay these.
#include "matrix_inputs.h"

__device__ __align__(16) u32 source_words[1024 * 4];

// 16 bytes of global memory and 16 bytes of shared memory for this thread.
struct Buffers {
  u32 *source, *target, address;
  __device__ Buffers() {
    __shared__ __align__(16) u32 storage[block_size * 4];
    source = source_words + get_thread_index() * 4, target = storage + threadIdx.x * 4;
    for (int index = 0; index < 4; ++index) source[index] = make_word(index), target[index] = make_word(4 + index);
    address = u32(__cvta_generic_to_shared(target));
    __threadfence();
    __syncthreads();
  }
  __device__ u64 digest() const {
    asm volatile("cp.async.commit_group; cp.async.wait_group 0; cp.async.wait_all;" ::: "memory");
    const u32 words[] = {target[0], target[1], target[2], target[3], source[0]};
    return digest_values(words);
  }
};
#define COPY(name, text) RUN(name, Buffers m; asm volatile(text ::"r"(m.address), "l"(m.source), "r"(in.n[0] % 17), "r"(in.n[0] % 5) : "memory"); return m.digest();)

// Warps 0 and 1 pass three values to warps 2 and 3. The last `bar.arrive` has no matching `bar.sync`.
__device__ u32 pass_through_named_barriers() {
  __shared__ u32 slots[64];
  u32 total = 0;
  for (u32 step = 0; step < 3; ++step) {
    if (threadIdx.x < 64) {
      if (step > 0) asm volatile("bar.sync 2, 128;" ::: "memory");
      slots[threadIdx.x] = make_word(step);
      asm volatile("barrier.arrive %0, %1;" ::"r"(1), "n"(128) : "memory");
    } else {
      asm volatile("barrier.cta.sync.aligned 1, 128;" ::: "memory");
      total = total * 3 + slots[127 - threadIdx.x];
      asm volatile("bar.arrive 2, 128;" ::: "memory");
    }
  }
  return total;
}

// Each pair of warps, 0 with 2 and 1 with 3, has its own barrier.
__device__ u32 exchange_between_warp_pairs() {
  __shared__ u32 slots[block_size];
  u32 total = 0;
  for (u32 step = 0; step < 3; ++step) {
    slots[threadIdx.x] = make_word(step);
    asm volatile("bar.sync %0, 64;" ::"r"(1 + threadIdx.x / 32 % 2) : "memory");
    total = total * 3 + slots[threadIdx.x ^ 69];
    __barrier_sync_count(3 + threadIdx.x / 32 % 2, 64);
  }
  return total;
}

// Runs four phases. In phase 1, the upper half of the block drops out.
__device__ u32 exchange_through_mbarrier() {
  __shared__ u64 barrier;
  __shared__ u32 slots[4][block_size];
  const u32 address = u32(__cvta_generic_to_shared(&barrier));
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address), "r"(block_size) : "memory");
  __syncthreads();
  u32 total, is_complete;
  u64 state;
  asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }" : "=r"(total) : "r"(address) : "memory");
  __syncthreads();
  slots[0][threadIdx.x] = make_word(0);
  asm volatile("mbarrier.arrive.shared::cta.b64 %0, [%1];" : "=l"(state) : "r"(address) : "memory");
  do asm volatile("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" : "=r"(is_complete) : "r"(address), "l"(state) : "memory");
  while (!is_complete);
  total = total * 3 + slots[0][threadIdx.x ^ 127];
  slots[1][threadIdx.x] = make_word(1);
  if (threadIdx.x >= 64) {
    asm volatile("mbarrier.arrive_drop.shared.b64 _, [%0];" ::"r"(address) : "memory");
    return total;
  }
  for (u32 phase = 1; phase < 4; ++phase) {
    slots[phase][threadIdx.x] = make_word(phase);
    if (phase == 1) asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0]; mbarrier.arrive.release.cta.b64 _, [%1];" ::"r"(address), "l"(&barrier) : "memory");
    if (phase == 2) asm volatile("membar.cta; cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(address) : "memory");
    __syncwarp();
    if (phase == 3 && threadIdx.x % 32 == 0) asm volatile("mbarrier.arrive.shared.b64 _, [%0], 32;" ::"r"(address) : "memory");
    __syncwarp();
    asm volatile("{ .reg .pred p; WAIT: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra WAIT; }" ::"r"(address), "r"(phase % 2) : "memory");
    total = total * 3 + slots[phase][threadIdx.x ^ (phase == 1 ? 127 : 63)];
  }
  return total;
}

void cases(Recorder &recorder) {
  COPY("cp.async/4", "cp.async.ca.shared.global [%0+4], [%1+8], 4;")
  COPY("cp.async/8", "cp.async.ca.shared::cta.global.L2::128B [%0], [%1+8], 8;")
  COPY("cp.async/16", "cp.async.cg.shared.global [%0], [%1], 16;")
  COPY("cp.async/16/size", "cp.async.cg.shared.global [%0], [%1], 16, %2;")
  COPY("cp.async/4/size", "cp.async.ca.shared.global [%0], [%1], 4, %3;")
  COPY("cp.async/ignore", "{ .reg .pred p; setp.lt.u32 p, %2, 8; cp.async.cg.shared.global [%0], [%1], 16, p; }")
  COPY("cp.async/guard", "{ .reg .pred p; setp.lt.u32 p, %2, 8; @p cp.async.cg.shared.global [%0], [%1], 16; }")
  COPY("cp.async/policy", "{ .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy, 1.0; cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, policy; }")
  COPY("cp.async/size/policy", "{ .reg .b64 policy; createpolicy.fractional.L2::evict_last.L2::evict_unchanged.b64 policy; cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2, policy; }")
  COPY("ld/st/policy", "{ .reg .b64 policy; .reg .b32 t; createpolicy.range.L2::evict_last.b64 policy, [%1], 16, 16; ld.global.L1::no_allocate.L2::cache_hint.b32 t, [%1+4], policy; st.global.L2::cache_hint.b32 [%1], t, policy; }")
  COPY("isspacep", "{ .reg .pred p, q; isspacep.global p, %1; isspacep.shared q, %1; @p st.shared.u32 [%0], 1; @q st.shared.u32 [%0+4], 2; }")
  COPY("griddepcontrol", "griddepcontrol.launch_dependents; griddepcontrol.wait;")
  CASE(pass_through_named_barriers())
  CASE(exchange_between_warp_pairs())
  CASE(exchange_through_mbarrier())
  STATEMENT("bar.red.popc", u32, asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 9; bar.red.popc.u32 %0, 0, !p; }" : "=r"(out) : "r"(in.n[0])))
  STATEMENT("bar.red.and/or", u32, asm volatile("{ .reg .pred p, q; setp.ne.u32 p, %2, 9; bar.red.and.pred q, 1, p; selp.u32 %0, 1, 0, q; barrier.red.or.pred q, 1, !p; selp.u32 %1, 1, 0, q; }" : "=r"(out), "=r"(more) : "r"(in.n[0])))
  STATEMENT("elect.sync", u32, asm volatile("{ .reg .pred p; elect.sync %0|p, -1; selp.u32 %1, 1, 0, p; }" : "=r"(out), "=r"(more)))
  RUN("smid", u32 index, count; asm volatile("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid;" : "=r"(index), "=r"(count)); return index < count;)
  RUN("warpid", u32 index, count; asm volatile("mov.u32 %0, %%warpid; mov.u32 %1, %%nwarpid;" : "=r"(index), "=r"(count)); return index < count && index == __shfl_sync(~0u, index, 0);)
  RUN("clock", u32 start, end; asm volatile("mov.u32 %0, %%clock;" : "=r"(start)); do asm volatile("mov.u32 %0, %%clock;" : "=r"(end)); while (end == start); return end - start < 1u << 31;)
  RUN("clock64", u64 start, end; asm volatile("mov.u64 %0, %%clock64;" : "=l"(start)); do asm volatile("mov.u64 %0, %%clock64;" : "=l"(end)); while (end == start); return end > start;)
  RUN("globaltimer", u64 start, end; asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start)); do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(end)); while (end == start); return end > start;)
}
