static final Random DRUM = new Random();
void main() {
    System.out.println(DRUM.nextInt());
}
