import java.io.File;
import java.util.List;
import java.util.Map;
import org.eclipse.emf.common.util.URI;
import org.eclipse.emf.ecore.EObject;
import org.eclipse.emf.ecore.EPackage;
import org.eclipse.emf.ecore.EcorePackage;
import org.eclipse.emf.ecore.resource.Resource;
import org.eclipse.emf.ecore.resource.ResourceSet;
import org.eclipse.emf.ecore.resource.impl.ResourceSetImpl;
import org.eclipse.emf.ecore.util.EcoreUtil;
import org.eclipse.emf.ecore.xmi.XMLResource;
import org.eclipse.emf.ecore.xmi.impl.XMIResourceFactoryImpl;

/**
 * EMF as a peer: `Emf METAMODEL [FILE [OTHER]]` loads the files, prints the number of objects in
 * the last, and fails if two files hold different models.
 */
public class Emf {
    static Resource load(ResourceSet set, String path) throws Exception {
        Resource resource = set.createResource(URI.createFileURI(new File(path).getCanonicalPath()));
        // Without this, each reference to a later object is looked for at once and again at the end.
        resource.load(Map.of(XMLResource.OPTION_DEFER_IDREF_RESOLUTION, Boolean.getBoolean("defer")));
        return resource;
    }

    static void register(ResourceSet set, List<? extends EObject> contents) {
        for (EObject content : contents) {
            if (content instanceof EPackage own) {
                set.getPackageRegistry().put(own.getNsURI() == null ? own.getName() : own.getNsURI(), own);
                register(set, own.getESubpackages());
            }
        }
    }

    public static void main(String[] paths) throws Exception {
        EcorePackage.eINSTANCE.eClass();
        ResourceSet set = new ResourceSetImpl();
        set.getResourceFactoryRegistry().getExtensionToFactoryMap().put("*", new XMIResourceFactoryImpl());
        Resource last = load(set, paths[0]);
        register(set, last.getContents());
        if (paths.length == 1 && !EcoreUtil.UnresolvedProxyCrossReferencer.find(last).isEmpty()) {
            throw new IllegalStateException("a reference is not resolved");
        }
        for (int index = 1; index < paths.length; index++) {
            Resource next = load(set, paths[index]);
            if (index > 1 && !EcoreUtil.equals(last.getContents(), next.getContents())) {
                throw new IllegalStateException("the models differ");
            }
            last = next;
        }
        long objects = 0;
        for (var all = last.getAllContents(); all.hasNext(); all.next()) {
            objects++;
        }
        System.out.println(objects + " objects");
    }
}
