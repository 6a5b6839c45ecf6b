# The engine's fuzz targets run it on the disk in memory that its tests use.
$(FUZZ_SUPPORT): $(call objects,tests/workloads/lib/lsm/disk.c)
