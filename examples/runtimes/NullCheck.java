public class NullCheck {
    int field;

    static int read(NullCheck object) {
        return object.field;
    }

    public static void main(String[] arguments) {
        read(new NullCheck());
        System.out.println("READY");
        try {
            read(arguments.length > 0 ? new NullCheck() : null);
        } catch (NullPointerException caught) {
            System.out.println("caught " + caught.getClass().getName());
        }
    }
}
