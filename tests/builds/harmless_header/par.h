void par(void);
