# An ordinary project, which knows nothing of Loopwright.
CFLAGS = -O3 -march=native -ffp-contract=off
OBJECTS = main.o image.o filters.o

photo: $(OBJECTS)
	$(CC) $(OBJECTS) -o $@ -lm

$(OBJECTS): image.h

clean:
	rm -f photo $(OBJECTS) *.pgm *.json
