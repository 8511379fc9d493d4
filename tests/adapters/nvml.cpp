// NVML's queries over a fake AMD SMI with two GPUs, which it lists against the order of their PCI addresses.
#include <nvml.h>
#include <stdio.h>
#include <string.h>

#ifdef WITH_FAKE
static const uint64_t addresses[] = {0x1c300, 0x0829};
static int get_index(void *handle) { return (int)((const uint64_t *)handle - addresses); }
#define FAKE(name, parameters, ...) extern "C" amdsmi_status_t amdsmi_##name parameters { __VA_ARGS__; return AMDSMI_STATUS_SUCCESS; }
FAKE(init, (uint64_t flags), printf("init %d\n", flags == AMDSMI_INIT_AMD_GPUS))
FAKE(get_socket_handles, (uint32_t *count, void **sockets), *count = 2, sockets[0] = (void *)addresses, sockets[1] = (void *)(addresses + 1))
FAKE(get_processor_handles, (void *socket, uint32_t *count, void **processors), *count = 1, *processors = socket)
FAKE(get_gpu_device_bdf, (void *handle, amdsmi_bdf_t *address), address->as_uint = addresses[get_index(handle)])
FAKE(get_processor_handle_from_bdf, (amdsmi_bdf_t address, void **handle), *handle = (void *)(addresses + (address.as_uint == addresses[1])))
FAKE(get_gpu_asic_info, (void *handle, amdsmi_asic_info_t *chip), *chip = {}, sprintf(chip->market_name, "GPU %d", get_index(handle)),
     chip->vendor_id = 0x1002, chip->device_id = 0x74a1)
FAKE(get_gpu_memory_total, (void *, amdsmi_memory_type_t, uint64_t *size), *size = 1000)
FAKE(get_gpu_memory_usage, (void *, amdsmi_memory_type_t, uint64_t *size), *size = 300)
FAKE(get_gpu_activity, (void *handle, amdsmi_engine_usage_t *usage), usage->gfx_activity = 80, usage->umc_activity = get_index(handle) ? 20 : 0xffff)
FAKE(get_clock_info, (void *, amdsmi_clk_type_t type, amdsmi_clk_info_t *info), info->clk = type == AMDSMI_CLK_TYPE_MEM ? 900 : 1500, info->max_clk = 2100)
FAKE(get_power_info, (void *handle, amdsmi_power_info_t *power), power->current_socket_power = get_index(handle) ? 550 : 0xffff, power->average_socket_power = 210)
FAKE(get_power_cap_info, (void *, uint32_t, amdsmi_power_cap_info_t *cap), cap->power_cap = 750000000)
FAKE(get_temp_metric, (void *handle, amdsmi_temperature_type_t sensor, amdsmi_temperature_metric_t, int64_t *celsius),
     if (get_index(handle) && sensor == AMDSMI_TEMPERATURE_TYPE_EDGE) return AMDSMI_STATUS_NOT_SUPPORTED;
     *celsius = sensor == AMDSMI_TEMPERATURE_TYPE_EDGE ? 45 : 61)
#endif

int main() {
  unsigned count = 0;
  if (nvmlInit() != NVML_SUCCESS || nvmlDeviceGetCount(&count) != NVML_SUCCESS) return 1;
  for (unsigned index = 0; index < count; ++index) {
    nvmlDevice_t device, same;
    nvmlPciInfo_t identity;
    nvmlMemory_t memory;
    nvmlUtilization_t usage = {};
    char name[NVML_DEVICE_NAME_BUFFER_SIZE];
    unsigned clock, max_clock, power, limit, temperature;
    nvmlDeviceGetHandleByIndex_v2(index, &device), nvmlDeviceGetName(device, name, sizeof name), nvmlDeviceGetPciInfo(device, &identity);
    nvmlDeviceGetHandleByPciBusId(identity.busId, &same), nvmlDeviceGetMemoryInfo(device, &memory);
    nvmlDeviceGetClockInfo(device, NVML_CLOCK_MEM, &clock), nvmlDeviceGetMaxClockInfo(device, NVML_CLOCK_SM, &max_clock);
    nvmlDeviceGetPowerUsage(device, &power), nvmlDeviceGetPowerManagementLimit(device, &limit);
    nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &temperature);
    const char *const status = nvmlErrorString(nvmlDeviceGetUtilizationRates(device, &usage));
    printf("%s at %s, %x, %d: %llu free, %u and %u MHz, %u of %u mW, %u C, %u%% %s, %s\n", name, identity.busId, identity.pciDeviceId,
           same == device, memory.free, clock, max_clock, power, limit, temperature, usage.gpu, status,
           nvmlErrorString(nvmlDeviceGetName(device, name, 3)));
  }
}
