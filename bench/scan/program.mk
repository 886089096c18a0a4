scan_TRIED = bench/scan/variants/plain.c
