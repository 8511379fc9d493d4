/* NVML's queries over AMD SMI, with NVML's units, and its devices in the order of their PCI addresses. Also valid C. */
#ifndef HIPIFY_NVML_QUERIES_H
#define HIPIFY_NVML_QUERIES_H

#include "nvml_types.h"

#if defined(__HIP_PLATFORM_NVIDIA__)
#include <nvml.h>
#else
#include <amd_smi/amdsmi.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime_api.h>

#define HIPIFY_MAX_PROCESSORS 256

static inline nvmlReturn_t hipifyConvertSmiStatus(amdsmi_status_t status) {
  switch (status) {
    case AMDSMI_STATUS_SUCCESS: return NVML_SUCCESS;
    case AMDSMI_STATUS_NOT_INIT: return NVML_ERROR_UNINITIALIZED;
    case AMDSMI_STATUS_INVAL: return NVML_ERROR_INVALID_ARGUMENT;
    case AMDSMI_STATUS_NOT_SUPPORTED:
    case AMDSMI_STATUS_NOT_YET_IMPLEMENTED: return NVML_ERROR_NOT_SUPPORTED;
    case AMDSMI_STATUS_NO_PERM: return NVML_ERROR_NO_PERMISSION;
    case AMDSMI_STATUS_NOT_FOUND: return NVML_ERROR_NOT_FOUND;
    case AMDSMI_STATUS_DRIVER_NOT_LOADED: return NVML_ERROR_DRIVER_NOT_LOADED;
    default: return NVML_ERROR_UNKNOWN;
  }
}

/* Returns from the function unless `output` is valid and `call` succeeds. */
#define HIPIFY_SMI(output, call)                                                                  \
  do {                                                                                            \
    const amdsmi_status_t smi_status = (output) ? (call) : AMDSMI_STATUS_INVAL;                   \
    if (smi_status != AMDSMI_STATUS_SUCCESS) return hipifyConvertSmiStatus(smi_status);           \
  } while (0)

static inline const char *nvmlErrorString(nvmlReturn_t status) {
  switch (status) {
    case NVML_SUCCESS: return "Success";
    case NVML_ERROR_UNINITIALIZED: return "Uninitialized";
    case NVML_ERROR_INVALID_ARGUMENT: return "Invalid Argument";
    case NVML_ERROR_NOT_SUPPORTED: return "Not Supported";
    case NVML_ERROR_NO_PERMISSION: return "Insufficient Permissions";
    case NVML_ERROR_NOT_FOUND: return "Not Found";
    case NVML_ERROR_INSUFFICIENT_SIZE: return "Insufficient Size";
    case NVML_ERROR_DRIVER_NOT_LOADED: return "Driver Not Loaded";
    default: return "Unknown Error";
  }
}

static inline nvmlReturn_t nvmlInit(void) { return hipifyConvertSmiStatus(amdsmi_init(AMDSMI_INIT_AMD_GPUS)); }
static inline nvmlReturn_t nvmlShutdown(void) { return hipifyConvertSmiStatus(amdsmi_shut_down()); }

static inline nvmlReturn_t hipifyListProcessors(nvmlDevice_t devices[HIPIFY_MAX_PROCESSORS], unsigned *count) {
  amdsmi_socket_handle sockets[HIPIFY_MAX_PROCESSORS];
  amdsmi_processor_handle processors[HIPIFY_MAX_PROCESSORS];
  uint64_t addresses[HIPIFY_MAX_PROCESSORS];
  uint32_t socket_count = HIPIFY_MAX_PROCESSORS;
  HIPIFY_SMI(count, amdsmi_get_socket_handles(&socket_count, sockets));
  *count = 0;
  for (uint32_t socket = 0; socket < socket_count; ++socket) {
    uint32_t processor_count = HIPIFY_MAX_PROCESSORS - *count;
    HIPIFY_SMI(count, amdsmi_get_processor_handles(sockets[socket], &processor_count, processors));
    for (uint32_t processor = 0; processor < processor_count; ++processor) {
      amdsmi_bdf_t address;
      HIPIFY_SMI(count, amdsmi_get_gpu_device_bdf(processors[processor], &address));
      unsigned index = (*count)++;
      for (; index > 0 && addresses[index - 1] > address.as_uint; --index)
        addresses[index] = addresses[index - 1], devices[index] = devices[index - 1];
      addresses[index] = address.as_uint, devices[index] = (nvmlDevice_t)processors[processor];
    }
  }
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlDeviceGetCount(unsigned *count) {
  nvmlDevice_t devices[HIPIFY_MAX_PROCESSORS];
  return hipifyListProcessors(devices, count);
}

static inline nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t *device) {
  nvmlDevice_t devices[HIPIFY_MAX_PROCESSORS];
  unsigned count;
  const nvmlReturn_t status = hipifyListProcessors(devices, &count);
  if (status != NVML_SUCCESS) return status;
  return device && index < count ? (*device = devices[index], NVML_SUCCESS) : NVML_ERROR_INVALID_ARGUMENT;
}

static inline nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned *index) {
  nvmlDevice_t other;
  nvmlReturn_t status = NVML_ERROR_INVALID_ARGUMENT;
  if (index)
    for (*index = 0; (status = nvmlDeviceGetHandleByIndex(*index, &other)) == NVML_SUCCESS && other != device;) ++*index;
  return status;
}

static inline nvmlReturn_t nvmlDeviceGetPciInfo(nvmlDevice_t device, nvmlPciInfo_t *identity) {
  amdsmi_bdf_t address;
  amdsmi_asic_info_t chip;
  HIPIFY_SMI(identity, amdsmi_get_gpu_device_bdf(device, &address));
  HIPIFY_SMI(identity, amdsmi_get_gpu_asic_info(device, &chip));
  const unsigned function = address.as_uint & 7;
  identity->domain = (unsigned)(address.as_uint >> 16), identity->bus = address.as_uint >> 8 & 255, identity->device = address.as_uint >> 3 & 31;
  identity->pciDeviceId = (unsigned)chip.device_id << 16 | chip.vendor_id, identity->pciSubSystemId = chip.subvendor_id & 0xffff;
#if AMDSMI_LIB_VERSION_MAJOR >= 26
  identity->pciSubSystemId |= chip.subsystem_id << 16;
#endif
  snprintf(identity->busId, sizeof identity->busId, "%08X:%02X:%02X.%X", identity->domain, identity->bus, identity->device, function);
  memcpy(identity->busIdLegacy, identity->busId + 4, sizeof identity->busIdLegacy);
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char *identifier, nvmlDevice_t *device) {
  unsigned domain, bus, slot, function = 0;
  amdsmi_bdf_t address;
  if (!identifier || sscanf(identifier, "%x:%x:%x.%x", &domain, &bus, &slot, &function) < 3) return NVML_ERROR_INVALID_ARGUMENT;
  address.as_uint = (uint64_t)domain << 16 | bus << 8 | slot << 3 | function;
  HIPIFY_SMI(device, amdsmi_get_processor_handle_from_bdf(address, (amdsmi_processor_handle *)device));
  return NVML_SUCCESS;
}

/* Returns the UUID and handle of HIP's device `ordinal`. Programs compare NVML's UUIDs with the runtime's. */
static inline int hipifyIdentifyDevice(int ordinal, char uuid[41], nvmlDevice_t *device) {
  hipUUID bytes;
  char identifier[NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE];
  int count = 0;
  if (hipGetDeviceCount(&count) != hipSuccess || ordinal >= count || hipDeviceGetUuid(&bytes, ordinal) != hipSuccess ||
      hipDeviceGetPCIBusId(identifier, sizeof identifier, ordinal) != hipSuccess)
    return 0;
  for (int index = 0, length = snprintf(uuid, 41, "GPU"); index < 16; ++index)
    length += snprintf(uuid + length, 41 - length, index == 0 || (index % 2 == 0 && index >= 4 && index <= 10) ? "-%02x" : "%02x",
                       (unsigned char)bytes.bytes[index]);
  return nvmlDeviceGetHandleByPciBusId(identifier, device) == NVML_SUCCESS;
}

static inline nvmlReturn_t hipifyCopyText(char *target, unsigned size, const char *text) {
  if (!target) return NVML_ERROR_INVALID_ARGUMENT;
  return strlen(text) < size ? (strcpy(target, text), NVML_SUCCESS) : NVML_ERROR_INSUFFICIENT_SIZE;
}

static inline nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device) {
  char other[41];
  if (!uuid || !device) return NVML_ERROR_INVALID_ARGUMENT;
  for (int ordinal = 0; hipifyIdentifyDevice(ordinal, other, device); ++ordinal)
    if (strcmp(uuid, other) == 0) return NVML_SUCCESS;
  return NVML_ERROR_NOT_FOUND;
}

static inline nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned size) {
  char text[41];
  nvmlDevice_t other;
  for (int ordinal = 0; hipifyIdentifyDevice(ordinal, text, &other); ++ordinal)
    if (other == device) return hipifyCopyText(uuid, size, text);
  return NVML_ERROR_NOT_SUPPORTED;
}

static inline nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned size) {
  amdsmi_asic_info_t chip;
  HIPIFY_SMI(name, amdsmi_get_gpu_asic_info(device, &chip));
  return hipifyCopyText(name, size, chip.market_name);
}

static inline nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned size) {
  nvmlDevice_t device;
  amdsmi_driver_info_t driver;
  const nvmlReturn_t status = nvmlDeviceGetHandleByIndex(0, &device);
  if (status != NVML_SUCCESS) return status;
  HIPIFY_SMI(version, amdsmi_get_gpu_driver_info(device, &driver));
  return hipifyCopyText(version, size, driver.driver_version);
}

static inline nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory) {
  uint64_t total, used;
  HIPIFY_SMI(memory, amdsmi_get_gpu_memory_total(device, AMDSMI_MEM_TYPE_VRAM, &total));
  HIPIFY_SMI(memory, amdsmi_get_gpu_memory_usage(device, AMDSMI_MEM_TYPE_VRAM, &used));
  memory->total = total, memory->used = used, memory->free = total - used;
  return NVML_SUCCESS;
}

/* AMD SMI sets every bit of a 16-bit or 32-bit field that the GPU does not report. */
static inline nvmlReturn_t hipifyStoreReading(unsigned *target, uint32_t reading, unsigned scale) {
  return reading == 0xffff || reading == 0xffffffff ? NVML_ERROR_NOT_SUPPORTED : (*target = reading * scale, NVML_SUCCESS);
}

static inline nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *percentages) {
  amdsmi_engine_usage_t usage;
  HIPIFY_SMI(percentages, amdsmi_get_gpu_activity(device, &usage));
  const nvmlReturn_t status = hipifyStoreReading(&percentages->gpu, usage.gfx_activity, 1);
  return status == NVML_SUCCESS ? hipifyStoreReading(&percentages->memory, usage.umc_activity, 1) : status;
}

static inline nvmlReturn_t hipifyGetClock(nvmlDevice_t device, nvmlClockType_t type, unsigned *megahertz, int is_maximum) {
  amdsmi_clk_info_t frequencies;
  const amdsmi_clk_type_t domain = type == NVML_CLOCK_MEM ? AMDSMI_CLK_TYPE_MEM : type == NVML_CLOCK_VIDEO ? AMDSMI_CLK_TYPE_VCLK0 : AMDSMI_CLK_TYPE_GFX;
  HIPIFY_SMI(megahertz, amdsmi_get_clock_info(device, domain, &frequencies));
  return hipifyStoreReading(megahertz, is_maximum ? frequencies.max_clk : frequencies.clk, 1);
}
static inline nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *megahertz) {
  return hipifyGetClock(device, type, megahertz, 0);
}
static inline nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *megahertz) {
  return hipifyGetClock(device, type, megahertz, 1);
}

/* MI300 reports the current power in watts, and earlier GPUs the average. */
static inline nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *milliwatts) {
  amdsmi_power_info_t power;
  HIPIFY_SMI(milliwatts, amdsmi_get_power_info(device, &power));
  if (power.current_socket_power && hipifyStoreReading(milliwatts, power.current_socket_power, 1000) == NVML_SUCCESS) return NVML_SUCCESS;
  return hipifyStoreReading(milliwatts, power.average_socket_power, 1000);
}

static inline nvmlReturn_t nvmlDeviceGetPowerManagementLimit(nvmlDevice_t device, unsigned *milliwatts) {
  amdsmi_power_cap_info_t microwatts;
  HIPIFY_SMI(milliwatts, amdsmi_get_power_cap_info(device, 0, &microwatts));
  return *milliwatts = (unsigned)(microwatts.power_cap / 1000), NVML_SUCCESS;
}

/* MI300 has no edge sensor. */
static inline nvmlReturn_t hipifyGetTemperature(nvmlDevice_t device, amdsmi_temperature_metric_t metric, unsigned *celsius) {
  int64_t reading = 0;
  if (amdsmi_get_temp_metric(device, AMDSMI_TEMPERATURE_TYPE_EDGE, metric, &reading) != AMDSMI_STATUS_SUCCESS || reading == 0 || !celsius)
    HIPIFY_SMI(celsius, amdsmi_get_temp_metric(device, AMDSMI_TEMPERATURE_TYPE_HOTSPOT, metric, &reading));
  return *celsius = (unsigned)reading, NVML_SUCCESS;
}
static inline nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor, unsigned *celsius) {
  return (void)sensor, hipifyGetTemperature(device, AMDSMI_TEMP_CURRENT, celsius);
}
static inline nvmlReturn_t nvmlDeviceGetTemperatureThreshold(nvmlDevice_t device, nvmlTemperatureThresholds_t type, unsigned *celsius) {
  return hipifyGetTemperature(device, type == NVML_TEMPERATURE_THRESHOLD_SHUTDOWN ? AMDSMI_TEMP_EMERGENCY : AMDSMI_TEMP_CRITICAL, celsius);
}

static inline nvmlReturn_t nvmlDeviceGetFanSpeed(nvmlDevice_t device, unsigned *percentage) {
  int64_t speed;
  uint64_t max_speed;
  HIPIFY_SMI(percentage, amdsmi_get_gpu_fan_speed(device, 0, &speed));
  HIPIFY_SMI(percentage, amdsmi_get_gpu_fan_speed_max(device, 0, &max_speed));
  return max_speed ? (*percentage = (unsigned)(100 * speed / max_speed), NVML_SUCCESS) : NVML_ERROR_NOT_SUPPORTED;
}

/* AMD SMI keeps no history, so the only sample is the current value. */
static inline nvmlReturn_t nvmlDeviceGetSamples(nvmlDevice_t device, nvmlSamplingType_t type, unsigned long long last_time,
                                                nvmlValueType_t *value_type, unsigned *count, nvmlSample_t *samples) {
  nvmlUtilization_t values;
  struct timeval now;
  if (!value_type || !count || (samples && *count == 0)) return NVML_ERROR_INVALID_ARGUMENT;
  const nvmlReturn_t status =
      type == NVML_TOTAL_POWER_SAMPLES ? nvmlDeviceGetPowerUsage(device, &values.gpu) : nvmlDeviceGetUtilizationRates(device, &values);
  if (status != NVML_SUCCESS) return status;
  *value_type = NVML_VALUE_TYPE_UNSIGNED_INT, *count = 1;
  if (samples && gettimeofday(&now, NULL) == 0) {
    samples->timeStamp = now.tv_sec * 1000000ull + now.tv_usec;
    samples->sampleValue.uiVal = type == NVML_MEMORY_UTILIZATION_SAMPLES ? values.memory : values.gpu;
  }
  return (void)last_time, NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long *reasons) {
  return (void)device, (void)reasons, NVML_ERROR_NOT_SUPPORTED;
}
static inline nvmlReturn_t nvmlDeviceSetCpuAffinity(nvmlDevice_t device) { return (void)device, NVML_ERROR_NOT_SUPPORTED; }

#define nvmlInit_v2 nvmlInit
#define nvmlDeviceGetCount_v2 nvmlDeviceGetCount
#define nvmlDeviceGetHandleByIndex_v2 nvmlDeviceGetHandleByIndex
#define nvmlDeviceGetHandleByPciBusId_v2 nvmlDeviceGetHandleByPciBusId
#define nvmlDeviceGetPciInfo_v3 nvmlDeviceGetPciInfo
#define nvmlDeviceGetEnforcedPowerLimit nvmlDeviceGetPowerManagementLimit

#undef HIPIFY_SMI
#endif
#endif
